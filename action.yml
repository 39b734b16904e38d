name: wetdiff
description: Shows what Argo CD will change in each environment, what it will delete, and whether it will sync.
branding:
  icon: git-pull-request
  color: blue

inputs:
  github-token:
    description: The token for GitHub's API and this repository. It is also the last login tried for others on this server.
    default: ${{ github.token }}
  git-token:
    description: A token that reads other private repositories on this GitHub server.
  repo:
    description: The checkout's folder, from the workspace.
    default: "."
  base-ref:
    description: The commit, branch or tag to compare with. Empty means the event's true base.
  head-ref:
    description: The commit, branch or tag to plan. Empty means the event's commit, which for a pull request is the test merge.
  target-branch:
    description: The branch that the change merges into. Empty means the event's.
  config:
    description: The config's path in the repository, read on each side. Empty means `.wetdiff.yaml`.
  repo-url:
    description: The URLs by which Applications name this repository, one a line. Empty means its remotes.
  repo-map:
    description: Local clones that stand in for other repositories, as `URL=DIR`, one a line.
  app:
    description: Globs of the Applications to report on, one a line. Empty means all.
  env:
    description: The environments to report on, one a line. Empty means all.
  all:
    description: Render every Application on both sides, even where the inputs are equal.
    default: "false"
  allow:
    description: Findings to accept, as `RULE[:APP-GLOB]`, one a line.
  fail-on:
    description: What fails the job. One of `error`, `warning`, `diff` and `never`. A push never fails on its plan.
    default: error
  offline:
    description: Skip the Applications that need another repository, a remote chart or a download.
    default: "false"
  concurrency:
    description: How many renderers run at once. Empty means one for each core.
  helm:
    description: The path of the helm to use. Empty means the version that your Argo CD ships.
  kustomize:
    description: The path of the kustomize to use. Empty means the version that your Argo CD ships.
  jsonnet:
    description: The path of the go-jsonnet to use. Empty means the version that your Argo CD ships.
  cache:
    description: Keep renders and downloaded sources in the Actions cache.
    default: "true"
  comment:
    description: Keep a comment on the pull request.
    default: "true"
  comment-id:
    description: Tells this job's comment, check run, report and cache from those of other jobs.
  check-run:
    description: Publish the annotations in a check run. Without one, GitHub shows at most ten of each level.
    default: "true"
  upload-report:
    description: Upload the HTML report as an artifact, and link to it.
    default: "true"
  manifests:
    description: Write both sides' rendered manifests for later steps. Says what becomes of Secret values, as one of `mask`, `include` and `omit`.
  shard:
    description: Plan only the part `I/N` of the change, and leave publishing to a job that has `plans`.
  plans:
    description: A folder of JSON plans, as from shards, to publish instead of planning. On `workflow_run`, empty means that run's artifact `wetdiff-plan`.

outputs:
  verdict:
    description: One of `passed`, `blocked` and `incomplete`.
  has-diff:
    description: Whether any Application, or anything that it renders, changes. Either `true` or `false`.
  changed-environments:
    description: The environments that change, as a JSON array, in promotion order.
  json-report:
    description: The path of the plan as JSON.
  markdown-report:
    description: The path of the Markdown report.
  html-report:
    description: The path of the HTML report.
  sarif-report:
    description: The path of the findings as SARIF.
  report-url:
    description: The address of the uploaded HTML report.
  base-manifests:
    description: With `manifests`, the folder of the base's rendered manifests.
  head-manifests:
    description: With `manifests`, the folder of the head's rendered manifests.

runs:
  using: node24
  main: dist/action.js
  # Withdraws an earlier verdict if the main step was killed before it could publish.
  post: dist/action.js
