# Runs the tests that draw random pull requests on hundreds of samples, and on new ones each time.
name: Samples
on:
  schedule:
    - cron: "43 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: "24"
          cache: npm
      - run: npm ci
      # The log shows this command with its seed, ready to be repeated.
      - run: WETDIFF_TEST_RUNS=400 WETDIFF_TEST_SEED=${{ github.run_number }} npm test -- test/plan/equivalence test/plan/oracle
