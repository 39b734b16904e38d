name: wetdiff comment
on:
  workflow_run:
    workflows: [wetdiff]
    types: [completed]
permissions:
  actions: read
  pull-requests: write
jobs:
  comment:
    if: github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: wetdiff/wetdiff@v1
