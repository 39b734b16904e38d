import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { PROJECT_URL } from "../../src/support/project.ts";
import { DIST } from "./cli.ts";
import { temporaryFolder } from "./files.ts";
import { commit, createRepository, git } from "./repository.ts";

/** A repository that holds what a release does, with the bundle under test. */
export function release() {
  const folder = createRepository({});
  for (const name of ["package.json", "package-lock.json", "action.yml", "LICENSE", "schemas"])
    fs.cpSync(name, path.join(folder, name), { recursive: true });
  fs.cpSync(DIST, path.join(folder, "dist"), { recursive: true });
  commit(folder, {});
  git(folder, "tag", "v1");
  return folder;
}

/** Lets a pipeline's `npm install --global` take that release for the published one, and install it in a new folder. */
export function installingRelease() {
  const [url, prefix] = [pathToFileURL(release()).href, temporaryFolder()];
  const npm = { npm_config_prefix: prefix, npm_config_cache: temporaryFolder(), npm_config_offline: "true" };
  return {
    redirect: (script: string) => script.replace(`${PROJECT_URL}.git`, url),
    env: { ...npm, PATH: `${prefix}/bin:${process.env.PATH}`, XDG_CACHE_HOME: temporaryFolder() },
  };
}
