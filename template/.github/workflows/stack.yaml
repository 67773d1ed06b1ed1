name: One stack

on:
  workflow_call:
    inputs:
      stack:
        type: string
        required: true
      environment:
        description: It chooses the identity, and what is done. Any but preview and drift updates the stack.
        type: string
        required: true

env:
  POLICY_PACK: node_modules/pulumi-hypershift-azure/policy # in a fork of the package: policy

jobs:
  pulumi:
    runs-on: ubuntu-latest
    environment: ${{ inputs.environment }}
    env:
      STACK: ${{ inputs.stack }}
      PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
      ARM_USE_OIDC: "true"
      ARM_CLIENT_ID: ${{ vars.AZURE_CLIENT_ID }}
      ARM_TENANT_ID: ${{ vars.AZURE_TENANT_ID }}
      # For a stack whose file has no azure-native:subscriptionId.
      ARM_SUBSCRIPTION_ID: ${{ vars.AZURE_SUBSCRIPTION_ID }}
    steps:
      - name: Stop if another job has failed
        if: inputs.environment != 'preview' && inputs.environment != 'drift'
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          JOBS: repos/${{ github.repository }}/actions/runs/${{ github.run_id }}/jobs
        run: |
          failed=$(gh api --paginate "$JOBS" | jq -r '.jobs[] | select(.conclusion | IN("failure", "cancelled", "timed_out")) | .name')
          if [ -n "$failed" ]; then
            echo "::error::This stack is not updated, because of: $failed"
            exit 1
          fi
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - name: Install Pulumi
        uses: pulumi/actions@v7
      # Logs in for the state backend and its key; the providers log in by themselves.
      # This is the last setup step, because GitHub's token is short-lived.
      - uses: azure/login@v2
        with:
          client-id: ${{ vars.AZURE_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          subscription-id: ${{ vars.AZURE_SUBSCRIPTION_ID }}

      - if: inputs.environment == 'preview'
        uses: pulumi/actions@v7
        with:
          command: preview
          stack-name: ${{ inputs.stack }}
          cloud-url: ${{ vars.PULUMI_BACKEND_URL }}
          policyPacks: ${{ env.POLICY_PACK }}
          comment-on-pr: true

      # The CLI previews first. The action would not, and rules that span resources would then stop nothing.
      - if: inputs.environment != 'preview' && inputs.environment != 'drift'
        run: pulumi up --yes --stack "$STACK" --policy-pack "$POLICY_PACK"

      - if: inputs.environment == 'drift'
        run: pulumi preview --refresh --expect-no-changes --diff --stack "$STACK"
