# Runs this commit's Action on the example's pull request, on each system.
name: Example
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  plan:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: node scripts/example.mjs .tools/example
      - uses: ./
        id: wetdiff
        with:
          repo: .tools/example
          base-ref: main
          head-ref: pull-request
          target-branch: main
          comment-id: ${{ matrix.os }}
          comment: false
          check-run: false
          cache: false
      - name: Every environment changes, and nothing blocks
        shell: bash
        env:
          VERDICT: ${{ steps.wetdiff.outputs.verdict }}
          ENVIRONMENTS: ${{ steps.wetdiff.outputs.changed-environments }}
        run: |
          test "$VERDICT" = passed
          test "$ENVIRONMENTS" = '["development","staging","production"]'
