import fs from "node:fs";
import path from "node:path";
import { gitTokenEnvironment } from "../git/command.ts";
import type { Environment } from "../model/host.ts";
import { homeOf } from "../remote/helm/logins.ts";
import type { PlanInputs } from "./inputs.ts";
import type { Job } from "./job.ts";

/** The job's environment, with what git needs to read the checkouts and to use the input `git-token`. */
export function environmentForGit(job: Job, { options, gitToken }: PlanInputs): Environment {
  const { env, serverUrl } = job;
  const checkouts = [process.cwd(), options.repo, ...(options.repoMap ?? []).map(({ directory }) => directory)];
  return {
    ...env,
    GIT_CONFIG_GLOBAL: configTrusting(checkouts, job),
    ...(gitToken !== undefined && gitTokenEnvironment({ serverUrl, token: gitToken }, env)),
  };
}

/**
 * In a `container:` job another user owns the checkout, and git refuses it unless it is a `safe.directory`. Before 2.38
 * git reads that setting only from a global config, so this writes one that includes the runner's own.
 */
function configTrusting(folders: readonly string[], { env, temporary }: Job): string {
  const home = homeOf(env);
  const own = env.GIT_CONFIG_GLOBAL
    ? [env.GIT_CONFIG_GLOBAL]
    : [path.join(env.XDG_CONFIG_HOME || path.join(home, ".config"), "git", "config"), path.join(home, ".gitconfig")];
  const lines = (key: string, paths: readonly string[]): string[] =>
    paths
      .filter((each) => fs.existsSync(each))
      .map((each) => `${key} = ${JSON.stringify(fs.realpathSync(each).replaceAll(path.sep, "/"))}`);
  const file = path.join(fs.mkdtempSync(path.join(temporary, "wetdiff-git-")), "config");
  fs.writeFileSync(file, ["[include]", ...lines("path", own), "[safe]", ...lines("directory", folders), ""].join("\n"));
  return file;
}
