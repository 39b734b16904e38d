import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { parseYaml } from "../../kubernetes/yaml/index.ts";
import type { Environment } from "../../model/host.ts";
import { messageOf, NotEvaluatedError } from "../../support/errors.ts";
import { type Json, listAt, stringAt, valueAt } from "../../support/json.ts";
import type { TlsFiles } from "../transport/connections.ts";
import { basicAuthorization } from "../transport/http.ts";

export interface RepositoryLogin {
  readonly authorization: string | undefined;
  readonly tls: TlsFiles;
  /** `--pass-credentials`: the charts are on another host, which the login is for too. */
  readonly followsIndex: boolean;
}

/** What `helm repo add` has stored for exactly this repository. */
export async function repositoryLogin(repoURL: string, env: Environment): Promise<RepositoryLogin | undefined> {
  const file = env.HELM_REPOSITORY_CONFIG || path.join(helmConfigHome(env), "repositories.yaml");
  const entries = listAt(await readLogins(file, parseYaml), "repositories");
  const entry = entries.find((each) => withoutEndSlash(stringAt(each, "url") ?? "") === withoutEndSlash(repoURL));
  if (!entry) return undefined;
  const [username, password] = [stringAt(entry, "username") ?? "", stringAt(entry, "password") ?? ""];
  return {
    authorization: username || password ? basicAuthorization(username, password) : undefined,
    tls: {
      caFile: stringAt(entry, "caFile"),
      certFile: stringAt(entry, "certFile"),
      keyFile: stringAt(entry, "keyFile"),
      insecure: valueAt(entry, "insecure_skip_tls_verify") === true,
    },
    followsIndex: valueAt(entry, "pass_credentials_all") === true,
  };
}

export function helmConfigHome(env: Environment): string {
  if (env.HELM_CONFIG_HOME) return env.HELM_CONFIG_HOME;
  if (env.XDG_CONFIG_HOME) return path.join(env.XDG_CONFIG_HOME, "helm");
  if (process.platform === "win32") return path.join(env.APPDATA ?? homeOf(env), "helm");
  return path.join(homeOf(env), process.platform === "darwin" ? "Library/Preferences" : ".config", "helm");
}

export function homeOf(env: Environment): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || os.homedir();
}

/** One of the runner's files of logins, or null if there is none. */
export async function readLogins(file: string, parse: (text: string) => Json): Promise<Json> {
  try {
    const text = await fs.readFile(file, "utf8");
    return text.trim() === "" ? null : parse(text);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
    throw new NotEvaluatedError(`Could not read the logins in ${file}: ${messageOf(error)}`, {
      reason: "credentials",
      remedy: "Repair or remove that file.",
    });
  }
}

export function withoutEndSlash(url: string): string {
  return url.replace(/(?<!\/)\/+$/, "");
}
