name: Merge

on:
  push:
    branches: [main]

permissions: {}

# An update is never cancelled halfway.
concurrency: update

jobs:
  # Two pull requests can each pass the fleet's rules, and break them together.
  plan:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      clusters: ${{ steps.clusters.outputs.names }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npm run -s plan -- --config Pulumi.*.yaml
      - id: clusters
        run: echo "names=$(jq -cn '$ARGS.positional | map(.[7:-5]) - ["platform"]' --args Pulumi.*.yaml)" >> "$GITHUB_OUTPUT"

  platform:
    needs: plan
    permissions:
      contents: read
      id-token: write
    uses: ./.github/workflows/stack.yaml
    with:
      stack: platform
      environment: update

  clusters:
    needs: [plan, platform]
    if: needs.plan.outputs.clusters != '[]'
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
