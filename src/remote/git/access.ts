import pLimit from "p-limit";
import { causeIn, runGit } from "../../git/command.ts";
import type { Environment, Host } from "../../model/host.ts";
import { NotEvaluatedError } from "../../support/errors.ts";
import { MAX_FETCH_MEMORY, MAX_SILENCE_MS } from "../../support/limits.ts";
import type { Finished } from "../../system/process.ts";
import {
  isRateLimited,
  loginFailure,
  networkFailure,
  shownUrl,
  SILENCE,
  TransientFailure,
  withRetries,
} from "../transport/failures.ts";
import { type GitTrust, openLogins } from "./logins.ts";
import { type Route, serverOf } from "./url.ts";

/** The reply of a git server. `unavailable` is set when it would not serve the commit that was asked for. */
export interface GitResponse {
  readonly stdout: Buffer;
  readonly credentialed: boolean;
  readonly unavailable?: "commit" | "fetching by commit";
}

/** Runs `git COMMAND... -- URL REFS...` against a server, in the repository `cwd`. */
export type AskServer = (repoURL: string, call: Call) => Promise<GitResponse>;

interface Call {
  readonly command: readonly string[];
  readonly refs?: readonly string[];
  readonly cwd: string;
  /** Replaces the run's signal, and must abort when that does. */
  readonly signal?: AbortSignal;
}

/** By default sshd drops connections when over ten are logging in. */
const FETCHES_AT_ONCE = 10;

const DENIED =
  /Authentication failed|could not read (?:Username|Password)|unable to get password|error: (?:40[134]|30\d)|Permission denied|Host key verification|not found|not appear to be a git repo|access denied/i;
const TRANSIENT =
  /(?:error:|HTTP) (?:408|429|50[0234])|early EOF|RPC failed|Connection reset|unexpected disconnect|Empty reply|Temporary failure/i;
const LOGIN_REMEDY =
  "Check the URL. For a private repository, give git a login (a credential helper for that host, or an SSH key), or use --repo-map.";

/** Tries each route in turn: anonymously first, so that only what needs a login counts as private. */
export function openGitAccess(host: Host, trust: GitTrust): AskServer {
  const working = new Map<string, Route>();
  const logins = openLogins(host, trust);
  const inTurn = pLimit(FETCHES_AT_ONCE);
  const deadServers = new Map<string, NotEvaluatedError>();

  async function attempt(route: Route, call: Call): Promise<GitResponse> {
    const { config, env, token } = await logins.setUp(route);
    const flags = config.flatMap(([key, value]) => ["-c", `${key}=${value}`]);
    const finished = await runGit([...flags, ...call.command, "--", route.url, ...(call.refs ?? [])], {
      cwd: call.cwd,
      host: { ...host, env: { ...env, ...transportRules() }, signal: call.signal ?? host.signal },
      token,
      maxMemory: MAX_FETCH_MEMORY,
      subject: `Fetching ${shownUrl(route.url)}`,
    });
    return answerOf(finished, route);
  }

  /** A server that does not answer costs its wait once, and not once for each of its repositories. */
  async function persist(route: Route, call: Call): Promise<GitResponse> {
    const server = serverOf(route);
    const known = deadServers.get(server);
    if (known) throw known;
    return withRetries(host, () => attempt(route, call)).catch((error: unknown) => {
      if (error instanceof NotEvaluatedError && isUnreachable(error)) deadServers.set(server, error);
      throw error;
    });
  }

  return async (repoURL, call) => {
    const known = working.get(repoURL);
    let firstFailure: NotEvaluatedError | undefined;
    let lastFailure: NotEvaluatedError | undefined;
    const all = await logins.routesTo(repoURL);
    const routes = known ? all.filter(({ url }) => url === known.url) : all;
    // A repository that has answered anonymously is public, even if a rate limit then takes a login to pass.
    const isPublic = known?.credentialed === false;
    for (const route of known?.credentialed ? [known] : routes) {
      try {
        const answer = await inTurn(persist, route, call);
        if (isPublic) return { ...answer, credentialed: false };
        working.set(repoURL, route);
        return answer;
      } catch (error) {
        if (!(error instanceof NotEvaluatedError) || error.reason === "limit") throw error;
        if (isPublic && !route.credentialed && !isRateLimited(error)) throw error;
        // Any other failure may be for want of a login: a server can ask for a certificate, or send a sign-in page.
        const isDown = (error instanceof TransientFailure && !isRateLimited(error)) || isUnreachable(error);
        // The failure to report is that of the URL as written, with the runner's logins.
        if (route.credentialed) firstFailure ??= error;
        lastFailure = error;
        if (isDown && route.url.startsWith("http")) break;
      }
    }
    throw firstFailure ?? lastFailure ?? loginFailure(repoURL, "the server refused", LOGIN_REMEDY);
  };
}

function answerOf({ code, stdout, stderr }: Finished, { url, credentialed }: Route): GitResponse {
  if (code === 0) return { stdout, credentialed };
  if (/not our ref|couldn't find remote ref/.test(stderr)) return { stdout, credentialed, unavailable: "commit" };
  // The second is JGit's, and so Gerrit's.
  if (/unadvertised object|want \w+ not valid/.test(stderr))
    return { stdout, credentialed, unavailable: "fetching by commit" };
  if (stderr.includes("Operation too slow")) throw new TransientFailure(url, SILENCE);
  const cause = causeIn(stderr);
  if (DENIED.test(stderr)) throw loginFailure(url, cause, LOGIN_REMEDY);
  throw TRANSIENT.test(stderr) ? new TransientFailure(url, cause) : networkFailure(url, cause);
}

function isUnreachable({ message }: NotEvaluatedError): boolean {
  return message.endsWith(SILENCE) || /Could not resolve|Failed to connect|timed out/i.test(message);
}

function transportRules(): Environment {
  return {
    GIT_ALLOW_PROTOCOL: "https:http:ssh:git",
    GIT_HTTP_LOW_SPEED_LIMIT: "1",
    GIT_HTTP_LOW_SPEED_TIME: String(MAX_SILENCE_MS / 1000),
    SSH_ASKPASS_REQUIRE: "never",
  };
}
