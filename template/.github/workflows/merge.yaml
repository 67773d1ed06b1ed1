name: Merge

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      base:
        description: The revision to compare with, in place of the last one that was deployed

permissions: {}

# An update is never cancelled halfway.
concurrency: update

jobs:
  # Two pull requests can each pass the fleet's rules, and break them together.
  plan:
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
    outputs:
      has-platform: ${{ steps.platform.outputs.exists }}
      clusters: ${{ steps.clusters.outputs.names }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      # Not the previous commit: a change that was refused would then pass with the next push.
      - name: Find the last commit that was deployed
        id: deployed
        env:
          GH_TOKEN: ${{ github.token }}
          RUNS: repos/${{ github.repository }}/actions/workflows/merge.yaml/runs?branch=main&status=success
        run: |
          last='[.workflow_runs[] | select(.event == "push" or .event == "workflow_dispatch")][0].head_sha // ""'
          commit=$(gh api "$RUNS" --jq "$last")
          echo "commit=$commit" >> "$GITHUB_OUTPUT"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - name: Plan every stack, with the fleet's rules
        shell: bash
        env:
          # The first run has nothing to compare with.
          BASE: ${{ inputs.base || steps.deployed.outputs.commit || 'HEAD' }}
        run: npm run -s plan -- --base="$BASE" --markdown | tee "$GITHUB_STEP_SUMMARY"
      # A new project has one stack, which holds its platform too.
      - id: platform
        run: if [ -f Pulumi.platform.yaml ]; then echo "exists=true" >> "$GITHUB_OUTPUT"; fi
      - id: clusters
        run: echo "names=$(jq -cn '$ARGS.positional | map(.[7:-5]) - ["platform"]' --args Pulumi.*.yaml)" >> "$GITHUB_OUTPUT"

  platform:
    needs: plan
    if: needs.plan.outputs.has-platform
    permissions:
      contents: read
      id-token: write
    uses: ./.github/workflows/stack.yaml
    with:
      stack: platform
      environment: update

  clusters:
    needs: [plan, platform]
    if: ${{ !failure() && !cancelled() && needs.plan.outputs.clusters != '[]' }}
    strategy:
      fail-fast: false
      # Azure allows two managed identity writes per second in a subscription.
      max-parallel: 4
      matrix:
        stack: ${{ fromJSON(needs.plan.outputs.clusters) }}
    permissions:
      contents: read
      id-token: write
    uses: ./.github/workflows/stack.yaml
    with:
      stack: ${{ matrix.stack }}
      environment: update
