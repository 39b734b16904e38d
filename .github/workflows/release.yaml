# Tests a commit, tags it with the package's version, publishes a release, and moves v1 to it.
# Start it by hand on the default branch, or by pushing the tag.
name: Release
on:
  workflow_dispatch:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
permissions:
  contents: read
concurrency: release
jobs:
  test:
    uses: ./.github/workflows/ci.yaml
  audit:
    uses: ./.github/workflows/audit.yaml
  release:
    needs: [test, audit]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - name: The project's links lead to this repository
        run: |
          grep -qiF "PROJECT_SLUG = \"$GITHUB_REPOSITORY\"" src/support/project.ts ||
            { echo "::error::Run 'npm run slug -- $GITHUB_REPOSITORY' and 'npm run bundle', and commit."; exit 1; }
      - name: Tag the commit, publish the release, and move the major tag
        env:
          GH_TOKEN: ${{ github.token }}
          DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        run: |
          tag="v$(node --print 'require("./package.json").version')"
          case "$GITHUB_REF" in
            "refs/tags/$tag") ;;
            "refs/heads/$DEFAULT_BRANCH") git push origin "HEAD:refs/tags/$tag" ;;
            *) echo "::error::Release from $DEFAULT_BRANCH, or push the tag $tag."; exit 1 ;;
          esac
          gh release create "$tag" "$(npm pack --silent)" --verify-tag --generate-notes
          git push --force origin "HEAD:refs/tags/${tag%%.*}"
