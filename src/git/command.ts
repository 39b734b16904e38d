import type { Environment, Host } from "../model/host.ts";
import { NotEvaluatedError } from "../support/errors.ts";
import { GIT_TIMEOUT_MS, MAX_GIT_OUTPUT } from "../support/limits.ts";
import { type Finished, runProcess } from "../system/process.ts";

export interface GitToken {
  /** Git sends the token to URLs under this one, and to no other. */
  readonly serverUrl: string;
  readonly token: string;
  /** Default: `x-access-token`, which GitHub asks for and Gitea accepts. */
  readonly username?: string;
}

export interface GitOptions {
  readonly host: Host;
  readonly cwd?: string;
  readonly token?: GitToken;
  readonly env?: Environment;
  readonly input?: string;
  /** Names the command in the message for a limit. */
  readonly subject?: string;
  /** For talking to a server, whose refs git gathers without bound. */
  readonly maxMemory?: number;
}

/** Runs git to its end, or to a limit. A non-zero exit is for the caller to judge. */
export async function runGit(args: readonly string[], options: GitOptions): Promise<Finished> {
  const { host, cwd, input, maxMemory, subject = "A git command" } = options;
  const env = gitEnvironment(options);
  // On SIGTERM git removes its lock files, which would otherwise break the next fetch.
  const limits = {
    signal: host.signal,
    timeoutMs: GIT_TIMEOUT_MS,
    maxBytes: MAX_GIT_OUTPUT,
    killSignal: "SIGTERM",
  } as const;
  const finished = await runProcess("git", args, { cwd, env, input, maxMemory, ...limits });
  const passed = limitBehind(finished, maxMemory);
  if (passed) {
    const remedy = "Run again if the server was slow. Otherwise the repository is too large for wetdiff.";
    throw new NotEvaluatedError(`${subject} passes the limit of ${passed}.`, { reason: "limit", remedy });
  }
  if (finished.end !== "missing") return finished;
  throw new NotEvaluatedError("git was not found.", { reason: "binary", remedy: "Install git and put it on PATH." });
}

/** Git's first error message, without any URL's user and password. */
export function causeIn(stderr: string): string {
  const line = stderr.split(/[\r\n]+/).find((each) => each !== "" && !/^(?:remote|warning|hint):/i.test(each));
  return (line ?? "git failed").replace(/^(?:fatal|error): /, "").replace(/\/\/[^/\s]*@/g, "//");
}

function limitBehind({ end }: Finished, maxMemory = 0): string | undefined {
  if (end === "timeout") return `${GIT_TIMEOUT_MS / 1000} s`;
  if (end === "overflow") return `${MAX_GIT_OUTPUT / 2 ** 20} MiB of output`;
  return end === "memory" ? `${maxMemory / 2 ** 20} MiB of memory` : undefined;
}

/** The user's own environment, so that their logins work, less what would point git at another repository. */
export function gitEnvironment({ host, token, env }: GitOptions): Environment {
  return {
    ...host.env,
    // A git hook that calls us sets these.
    GIT_DIR: undefined,
    GIT_WORK_TREE: undefined,
    GIT_INDEX_FILE: undefined,
    GIT_TERMINAL_PROMPT: "0",
    GCM_INTERACTIVE: "never",
    GIT_OPTIONAL_LOCKS: "0",
    // Argo CD never fetches replacement refs, and an id must always mean the same content.
    GIT_NO_REPLACE_OBJECTS: "1",
    LC_ALL: "C",
    ...(host.offline && { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "file" }),
    ...(token && gitTokenEnvironment(token, host.env)),
    ...env,
  };
}

/** The variables to add to `env` so that git sends the token. Any process could read it in the arguments. */
export function gitTokenEnvironment(token: GitToken, env: Environment): Environment {
  const first = Number(env.GIT_CONFIG_COUNT ?? 0);
  const key = `http.${scopeOf(token)}.extraheader`;
  return {
    GIT_CONFIG_COUNT: String(first + 2),
    // An empty value drops the header that actions/checkout may have left: GitHub refuses two.
    [`GIT_CONFIG_KEY_${first}`]: key,
    [`GIT_CONFIG_VALUE_${first}`]: "",
    [`GIT_CONFIG_KEY_${first + 1}`]: key,
    [`GIT_CONFIG_VALUE_${first + 1}`]: `AUTHORIZATION: basic ${encoded(token)}`,
  };
}

/** The `Authorization` header for a request of our own, if the token is for that URL. */
export function gitTokenAuthorization(token: GitToken, url: string): string | undefined {
  return url.startsWith(scopeOf(token)) ? `Basic ${encoded(token)}` : undefined;
}

function scopeOf({ serverUrl }: GitToken): string {
  return serverUrl.replace(/\/*$/, "/");
}

function encoded({ token, username = "x-access-token" }: GitToken): string {
  return Buffer.from(`${username}:${token}`).toString("base64");
}
