# Checks the libraries in dist/ for known vulnerabilities. Advisories appear without a commit, so it also runs weekly.
name: Audit
on:
  pull_request:
    paths: [package-lock.json, dist/THIRD-PARTY-NOTICES.txt]
  schedule:
    - cron: "17 5 * * 1"
  workflow_call:
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: npm run check:audit
