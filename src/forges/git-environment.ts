import fs from "node:fs";
import path from "node:path";
import type { Environment } from "../model/host.ts";
import { homeOf } from "../remote/helm/logins.ts";

/**
 * In a container another user often owns the checkout, and git refuses it unless it is a `safe.directory`. Before 2.38
 * git reads that setting only from a global config, so this writes one that includes the runner's own.
 */
export function trustingCheckouts(checkouts: readonly string[], env: Environment, temporary: string): Environment {
  const home = homeOf(env);
  const own = env.GIT_CONFIG_GLOBAL
    ? [env.GIT_CONFIG_GLOBAL]
    : [path.join(env.XDG_CONFIG_HOME || path.join(home, ".config"), "git", "config"), path.join(home, ".gitconfig")];
  const lines = (key: string, paths: readonly string[]): string[] =>
    paths
      .filter((each) => fs.existsSync(each))
      .map((each) => `${key} = ${JSON.stringify(fs.realpathSync(each).replaceAll(path.sep, "/"))}`);
  const config = ["[include]", ...lines("path", own), "[safe]", ...lines("directory", checkouts), ""];
  const file = path.join(fs.mkdtempSync(path.join(temporary, "wetdiff-git-")), "config");
  fs.writeFileSync(file, config.join("\n"));
  return { ...env, GIT_CONFIG_GLOBAL: file };
}
