name: wetdiff
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:
  push:
    branches: [main]
permissions:
  actions: read
  checks: write
  contents: read
  pull-requests: write
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v6
      - uses: wetdiff/wetdiff@v1
        id: wetdiff
        with:
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() && steps.wetdiff.outputs.json-report }}
        with:
          name: wetdiff-shard-${{ matrix.shard }}
          path: ${{ steps.wetdiff.outputs.json-report }}
          overwrite: true
  wetdiff:
    needs: shard
    # A skipped job passes as a required check, so this one runs whatever became of the shards.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: wetdiff-shard-*
          path: ${{ runner.temp }}/plans
      - uses: wetdiff/wetdiff@v1
        if: always()
        with:
          plans: ${{ runner.temp }}/plans
