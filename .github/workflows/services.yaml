# Runs wetdiff against real servers and runners. They are slow to install, so this runs weekly and by hand.
name: Services
on:
  schedule:
    - cron: "43 5 * * 1"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  services:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: "24"
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      - run: npm run test:services
