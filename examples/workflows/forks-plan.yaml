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
  wetdiff:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: wetdiff/wetdiff@v1
        id: wetdiff
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() && steps.wetdiff.outputs.json-report }}
        with:
          name: wetdiff-plan
          path: ${{ steps.wetdiff.outputs.json-report }}
          overwrite: true
