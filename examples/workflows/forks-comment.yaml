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
      - uses: actions/download-artifact@v7
        with:
          pattern: wetdiff-plan
          path: ${{ runner.temp }}/plans
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: wetdiff/wetdiff@v1
        if: ${{ !cancelled() }}
        with:
          plans: ${{ runner.temp }}/plans
