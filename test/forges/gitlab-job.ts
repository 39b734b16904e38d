import { temporaryFolder } from "../support/files.ts";
import { git } from "../support/repository.ts";
import { ACCESS_TOKEN, type GitLab, JOB_LOGIN, JOB_TOKEN } from "./gitlab-server.ts";

/** A clone of depth 1, and the variables of a merge request pipeline, as in doc/ci/variables/predefined_variables.md. */
export function prepareJob(lab: GitLab, sha = git(lab.repository, "rev-parse", "change")) {
  const [cwd, project] = [temporaryFolder(), `${lab.url}/example/fleet`];
  git(cwd, "init", "--quiet");
  git(cwd, "remote", "add", "origin", `${project.replace("//", `//${JOB_LOGIN}@`)}.git`);
  git(cwd, "fetch", "--quiet", "--depth=1", `file://${lab.repository}`, `${sha}:refs/pipelines/1`);
  git(cwd, "checkout", "--quiet", "--detach", sha);
  const env = {
    GITLAB_CI: "true",
    CI_SERVER_URL: lab.url,
    CI_API_V4_URL: `${lab.url}/api/v4`,
    CI_JOB_URL: `${project}/-/jobs/1`,
    CI_PROJECT_ID: "5",
    CI_PROJECT_URL: project,
    CI_PROJECT_DIR: cwd,
    CI_PROJECT_VISIBILITY: "private",
    CI_MERGE_REQUEST_IID: "7",
    CI_MERGE_REQUEST_PROJECT_ID: "5",
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
    CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: "",
    CI_MERGE_REQUEST_TARGET_BRANCH_SHA: "",
    CI_DEFAULT_BRANCH: "main",
    CI_COMMIT_SHA: sha,
    CI_JOB_TOKEN: JOB_TOKEN,
    WETDIFF_TOKEN: ACCESS_TOKEN,
  };
  return { cwd, env };
}
