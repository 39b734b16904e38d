import fs from "node:fs";
import path from "node:path";
import type { LoadedRef } from "../commands/at-ref.ts";
import { PROJECT_URL } from "../support/project.ts";
import type { ForgeName } from "./flags.ts";
import { starterWorkflow } from "./starter-workflow.ts";

/** The files that run wetdiff on a forge, by path, and what is left for the user to do. */
export interface StarterPipeline {
  readonly files: Readonly<Record<string, string>>;
  readonly steps: readonly string[];
}

const INSTALL = `npm install --global git+${PROJECT_URL}.git#v1`;
const [GITLAB_MAIN, GITLAB_JOB] = [".gitlab-ci.yml", ".gitlab/wetdiff.yml"];

/** Each reads only the first of its folders that exists, so a new one would switch off the user's other workflows. */
const WORKFLOW_FOLDERS = {
  gitea: [".gitea/workflows", ".github/workflows"],
  forgejo: [".forgejo/workflows", ".gitea/workflows", ".github/workflows"],
} as const;

/** How each forge shows: in the name of a remote's host, or else by a file that only it reads. */
const SIGNS: readonly { readonly forge: ForgeName; readonly host: RegExp; readonly file: string }[] = [
  { forge: "gitlab", host: /gitlab/, file: GITLAB_MAIN },
  { forge: "forgejo", host: /forgejo|^codeberg\.org$/, file: ".forgejo" },
  { forge: "gitea", host: /gitea/, file: ".gitea" },
  { forge: "github", host: /github/, file: ".github" },
];

export function starterPipeline(loaded: LoadedRef, chosen: ForgeName | undefined): StarterPipeline {
  const { urls, repository } = loaded.fleet.sides.run;
  const has = (name: string): boolean => fs.existsSync(path.join(repository.directory, name));
  const forge = chosen ?? forgeOfRemote(urls[0] ?? "", has);
  if (forge === "github") return { files: { ".github/workflows/wetdiff.yaml": starterWorkflow(loaded) }, steps: [] };
  if (forge !== "gitlab") {
    const folders = WORKFLOW_FOLDERS[forge];
    return { files: { [`${folders.find(has) ?? folders[0]}/wetdiff.yaml`]: giteaWorkflow(forge) }, steps: [] };
  }
  const token = "Set the masked CI/CD variable WETDIFF_TOKEN to an access token with the scope `api`, for the comment.";
  // The main file holds the user's other jobs, so not even --force replaces it.
  return has(GITLAB_MAIN)
    ? {
        files: { [GITLAB_JOB]: gitLabJob() },
        steps: [`List ${GITLAB_JOB} under \`include\` in ${GITLAB_MAIN}.`, token],
      }
    : { files: { [GITLAB_JOB]: gitLabJob(), [GITLAB_MAIN]: `include:\n  - local: ${GITLAB_JOB}\n` }, steps: [token] };
}

function forgeOfRemote(url: string, has: (name: string) => boolean): ForgeName {
  const name = /^(?:[\w+]+:\/\/)?(?:[^/@]*@)?([^/:]*)/.exec(url.toLowerCase())?.[1] ?? "";
  return (SIGNS.find(({ host }) => host.test(name)) ?? SIGNS.find(({ file }) => has(file)))?.forge ?? "github";
}

function gitLabJob(): string {
  return `wetdiff:
  image: node:24
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # GitLab shows a merge request's findings only if the target branch has a report too.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - ${INSTALL}
    - wetdiff ci
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
`;
}

function giteaWorkflow(forge: "gitea" | "forgejo"): string {
  // From 1.26, Gitea can be set to give a job only what it asks for. Forgejo does not support the key.
  const permissions =
    forge === "gitea" ? "permissions:\n  actions: read\n  contents: read\n  pull-requests: write\n" : "";
  return `name: wetdiff
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
${permissions}jobs:
  wetdiff:
    # Any of your runners' labels will do.
    runs-on: ubuntu-latest
    container: node:24
    steps:
      - uses: actions/checkout@v4
      - run: ${INSTALL}
      - run: wetdiff ci
        env:
          WETDIFF_TOKEN: \${{ secrets.GITHUB_TOKEN }}
`;
}
