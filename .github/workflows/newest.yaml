name: Newest Node.js LTS and Pulumi SDKs

on:
  pull_request:
  push:
    branches: [main]
  # A new SDK can break the package while this repository stands still.
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: newest-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  FORBID_SKIPS: except-recordings

jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    defaults:
      run:
        # A login shell has micromamba's environment on PATH.
        shell: bash -leo pipefail {0}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: tools
          create-args: actionlint
      - run: npm ci
      - run: npm run reference
      - run: .ci/newest
