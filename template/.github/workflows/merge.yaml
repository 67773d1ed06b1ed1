name: Merge

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      base:
        description: The revision against which to judge the change, in place of the last one that was deployed
      all:
        description: Update every stack, changed or not
        type: boolean

permissions: {}

# An update is never cancelled halfway.
concurrency: update

env:
  # These profiles go first, in this order. Every other stack waits for an approval.
  EARLY_PROFILES: dev staging

defaults:
  run:
    shell: bash

jobs:
  # Two pull requests can each pass the fleet's rules, and break them together.
  plan:
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
    outputs:
      platforms: ${{ steps.waves.outputs.platforms }}
      first: ${{ steps.waves.outputs.first }}
      second: ${{ steps.waves.outputs.second }}
      production: ${{ steps.waves.outputs.production }}
      gated-platforms: ${{ steps.waves.outputs.gated-platforms }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      # Not the previous commit: a change that was refused or rejected would then pass with the next push.
      - name: Find the last commit that was deployed in full, and those that may have been in part since
        id: deployed
        env:
          GH_TOKEN: ${{ github.token }}
          RUNS: repos/${{ github.repository }}/actions/workflows/merge.yaml/runs?branch=main&status=completed&per_page=100
        run: |
          gh api "$RUNS" | jq -r '
            [.workflow_runs[] | select(.event == "push" or .event == "workflow_dispatch")]
            | sort_by(.run_started_at) | reverse
            | (map(.conclusion) | index("success")) as $last
            | (if $last then .[:$last + 1] else [] end) | map(.head_sha)
            | "last=\(last // "")", "commits=\(join(" "))"
          ' >> "$GITHUB_OUTPUT"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - name: Plan every stack, with the fleet's rules
        env:
          # The first run has nothing to compare with.
          BASE: ${{ inputs.base || steps.deployed.outputs.last || 'HEAD' }}
        run: npm run -s plan -- --base="$BASE" --markdown | tee "$GITHUB_STEP_SUMMARY"
      - name: Sort the stacks that changed into waves
        id: waves
        env:
          COMMITS: ${{ steps.deployed.outputs.commits }}
          ALL: ${{ inputs.all }}
        run: |
          read -ra commits <<< "$COMMITS"
          read -ra profiles <<< "$EARLY_PROFILES"
          npm run -s plan -- "${commits[@]/#/--deployed=}" --waves "${profiles[@]}" | jq -r '
            .stacks | map(select(.changed or env.ALL == "true"))
            | {
                "platforms": map(select(.wave == 0)),
                "gated-platforms": map(select(.wave == 0 and .needsApproval)),
                "first": map(select(.wave == 1 and (.needsApproval | not))),
                "second": map(select(.wave > 1 and (.needsApproval | not))),
                "production": map(select(.wave > 0 and .needsApproval))
              }
            | to_entries[] | "\(.key)=\(.value | map(.name) | tojson)"
          ' | tee -a "$GITHUB_OUTPUT" | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
      # GitHub creates a missing environment with no reviewers, and that would approve everything.
      - name: Check that the gate has reviewers
        if: steps.waves.outputs.production != '[]' || steps.waves.outputs.gated-platforms != '[]'
        env:
          GH_TOKEN: ${{ github.token }}
          GATE: repos/${{ github.repository }}/environments/production
        run: |
          gh api "$GATE" | jq -e 'any(.protection_rules[]?; .type == "required_reviewers")' || {
            echo "::error::The environment production has no required reviewers. Add them in the repository's settings."
            exit 1
          }

  # A platform goes before its clusters, so one that serves production needs an approval of its own.
  approve-platforms:
    needs: plan
    if: needs.plan.outputs.gated-platforms != '[]'
    runs-on: ubuntu-latest
    environment: production
    steps:
      - run: echo Approved

  platforms:
    needs: [plan, approve-platforms]
    if: >-
      !cancelled() && needs.plan.result == 'success' && needs.plan.outputs.platforms != '[]'
      && (needs.approve-platforms.result == 'success' || needs.plan.outputs.gated-platforms == '[]')
    strategy:
      # It would cancel the updates that are running. stack.yaml starts no further one after a failure.
      fail-fast: false
      max-parallel: 1
      matrix:
        stack: ${{ fromJSON(needs.plan.outputs.platforms) }}
    permissions:
      actions: read
      contents: read
      id-token: write
    uses: ./.github/workflows/stack.yaml
    with:
      stack: ${{ matrix.stack }}
      environment: update

  first:
    needs: [plan, approve-platforms, platforms]
    if: ${{ !failure() && !cancelled() && needs.plan.outputs.first != '[]' }}
    strategy:
      fail-fast: false
      # Azure allows two managed identity writes per second in a subscription.
      max-parallel: 4
      matrix:
        stack: ${{ fromJSON(needs.plan.outputs.first) }}
    permissions:
      actions: read
      contents: read
      id-token: write
    uses: ./.github/workflows/stack.yaml
    with:
      stack: ${{ matrix.stack }}
      environment: update

  second:
    needs: [plan, approve-platforms, platforms, first]
    if: ${{ !failure() && !cancelled() && needs.plan.outputs.second != '[]' }}
    strategy:
      fail-fast: false
      max-parallel: 4
      matrix:
        stack: ${{ fromJSON(needs.plan.outputs.second) }}
    permissions:
      actions: read
      contents: read
      id-token: write
    uses: ./.github/workflows/stack.yaml
    with:
      stack: ${{ matrix.stack }}
      environment: update

  # A job of its own, so that one approval covers the whole wave.
  approve:
    needs: [plan, approve-platforms, platforms, first, second]
    if: ${{ !failure() && !cancelled() && needs.plan.outputs.production != '[]' }}
    runs-on: ubuntu-latest
    environment: production
    steps:
      - run: echo Approved

  production:
    needs: [plan, approve]
    if: ${{ !cancelled() && needs.approve.result == 'success' }}
    strategy:
      fail-fast: false
      max-parallel: 4
      matrix:
        stack: ${{ fromJSON(needs.plan.outputs.production) }}
    permissions:
      actions: read
      contents: read
      id-token: write
    uses: ./.github/workflows/stack.yaml
    with:
      stack: ${{ matrix.stack }}
      environment: update
