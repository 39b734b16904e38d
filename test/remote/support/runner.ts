import { repositoryIdentity } from "../../../src/argocd/repository-url.ts";
import type { Fetched } from "../../../src/model/sources.ts";
import { openRemoteSources, type RemoteOptions } from "../../../src/remote/sources.ts";
import { type Files, temporaryFolder, writeFiles } from "../../support/files.ts";
import { testHost } from "../../support/snapshot.ts";
import { PASSWORD, USER } from "./http.ts";

/** A machine whose home holds these files and no other login, and whose cache lasts from one run to the next. */
export function createRunner(home: Files = {}, variables: Record<string, string> = {}) {
  const HOME = writeFiles(temporaryFolder(), home);
  const env = {
    PATH: process.env.PATH,
    HOME,
    XDG_CONFIG_HOME: `${HOME}/.config`,
    GIT_CONFIG_NOSYSTEM: "1",
    ...variables,
  };
  const cacheDir = temporaryFolder();
  return {
    env,
    cacheDir,
    run({ offline = false, ...options }: Partial<RemoteOptions> & { offline?: boolean } = {}) {
      return openRemoteSources({
        host: testHost({ env, cacheDir, offline }),
        identify: repositoryIdentity,
        ...options,
      });
    },
  };
}

export function gitLogin(serverUrl: string): Files {
  return {
    ".gitconfig": "[credential]\n\thelper = store\n",
    ".git-credentials": `${serverUrl.replace("://", `://${USER}:${PASSWORD}@`)}\n`,
  };
}

export function helmLogin(url: string, settings: object = { username: USER, password: PASSWORD }): Files {
  return { ".config/helm/repositories.yaml": JSON.stringify({ repositories: [{ name: "own", url, ...settings }] }) };
}

export function registryLogin(registry: string, file = ".config/helm/registry/config.json"): Files {
  return { [file]: JSON.stringify({ auths: { [registry]: { auth: btoa(`${USER}:${PASSWORD}`) } } }) };
}

export async function textOf(fetched: Fetched | Promise<Fetched>, file: string) {
  const { snapshot } = await fetched;
  return snapshot.text(snapshot.resolve(file));
}
