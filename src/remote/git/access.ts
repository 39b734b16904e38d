import { type GitToken, runGit } from "../../git/command.ts";
import { NotEvaluatedError } from "../../model/errors.ts";
import type { Environment, Host } from "../../model/host.ts";
import { GIT_TIMEOUT_MS, MAX_SILENCE_MS } from "../../model/limits.ts";
import { once } from "../../model/memo.ts";
import type { Finished } from "../../system/process.ts";
import {
  limitFailure,
  loginFailure,
  networkFailure,
  PassingFailure,
  shownUrl,
  withRetries,
} from "../transport/failures.ts";
import { type Route, routesTo } from "./url.ts";

/** The server was reached. `lacks` is set when it would not give a commit that was asked for. */
export interface Answer {
  readonly stdout: Buffer;
  readonly credentialed: boolean;
  readonly lacks?: "commit" | "fetching by commit";
}

/** Runs `git COMMAND... -- URL REFS...` against a server, in the repository `cwd`. */
export type AskServer = (repoURL: string, call: Call) => Promise<Answer>;

interface Call {
  readonly command: readonly string[];
  readonly refs?: readonly string[];
  readonly cwd: string;
}

type Setting = readonly [key: string, value: string];

const DENIED =
  /Authentication failed|could not read (?:Username|Password)|unable to get password|error: (?:40[134]|30\d)|Permission denied|Host key verification|not found|not appear to be a git repo|access denied/i;
const PASSING =
  /(?:error:|HTTP) (?:408|429|50[0234])|early EOF|RPC failed|Connection reset|unexpected disconnect|Empty reply|too slow|Temporary failure/i;
const LOGIN_REMEDY =
  "Check the URL. For a private repository, give git a login (a credential helper or an SSH key), or use --repo-map.";

/** Tries each route in turn: anonymously first, so that only what needs a login counts as private. */
export function openGitAccess(host: Host, token: GitToken | undefined): AskServer {
  const working = new Map<string, Route>();
  const settings = once(() => runnerSettings(host));

  async function attempt(route: Route, call: Call): Promise<Answer> {
    const env = { ...(route.credentialed ? host.env : withoutLogins(host)), ...transportRules() };
    const config = configFor(route, await settings(), token).flatMap(([key, value]) => ["-c", `${key}=${value}`]);
    const finished = await runGit([...config, ...call.command, "--", route.url, ...(call.refs ?? [])], {
      cwd: call.cwd,
      host: { ...host, env },
      token: route.credentialed ? token : undefined,
    });
    return answerOf(finished, route);
  }

  return async (repoURL, call) => {
    const known = working.get(repoURL);
    const rewritten = (await settings()).filter(([key]) => key.startsWith("url.")).map(([, prefix]) => prefix);
    // The runner's `insteadOf` may lead to a mirror or add a token, and an anonymous git does not see it.
    const isSkipped = ({ url, credentialed }: Route): boolean =>
      !credentialed && url.startsWith("http") && rewritten.some((prefix) => url.startsWith(prefix));
    let firstFailure: NotEvaluatedError | undefined;
    for (const route of known ? [known] : routesTo(repoURL).filter((each) => !isSkipped(each))) {
      try {
        const answer = await withRetries(host, () => attempt(route, call));
        working.set(repoURL, route);
        return answer;
      } catch (error) {
        if (!(error instanceof NotEvaluatedError) || error.lack === "limit") throw error;
        // The failure to report is that of the URL as written, with the runner's logins.
        if (route.credentialed || error.lack !== "credentials") firstFailure ??= error;
        if (error.lack !== "credentials" && route.url.startsWith("http")) break;
      }
    }
    throw firstFailure ?? loginFailure(repoURL, "the server refused", LOGIN_REMEDY);
  };
}

function answerOf({ end, code, stdout, stderr }: Finished, { url, credentialed }: Route): Answer {
  if (code === 0) return { stdout, credentialed };
  if (end === "timeout") throw limitFailure(`Fetching ${shownUrl(url)}`, `${GIT_TIMEOUT_MS / 1000} s`);
  if (/not our ref|couldn't find remote ref/.test(stderr)) return { stdout, credentialed, lacks: "commit" };
  if (stderr.includes("unadvertised object")) return { stdout, credentialed, lacks: "fetching by commit" };
  const cause = causeIn(stderr);
  if (DENIED.test(stderr)) throw loginFailure(url, cause, LOGIN_REMEDY);
  throw PASSING.test(stderr) ? new PassingFailure(url, cause) : networkFailure(url, cause);
}

/** Git's own first complaint, less any URL's user and password. */
function causeIn(stderr: string): string {
  const line = stderr.split(/[\r\n]+/).find((each) => each !== "" && !/^(?:remote|warning|hint):/i.test(each));
  return (line ?? "git failed").replace(/^(?:fatal|error): /, "").replace(/\/\/[^/\s]*@/g, "//");
}

function transportRules(): Environment {
  return {
    GIT_ALLOW_PROTOCOL: "https:http:ssh:git",
    GIT_HTTP_LOW_SPEED_LIMIT: "1",
    GIT_HTTP_LOW_SPEED_TIME: String(MAX_SILENCE_MS / 1000),
    SSH_ASKPASS_REQUIRE: "never",
  };
}

/** No home (so no .netrc), no configuration, and no variable that adds a login. */
function withoutLogins({ env, scratch }: Host): Environment {
  const kept = Object.entries(env).filter(
    ([name]) => !/^(?:GIT_CONFIG|GIT_SSL_(?:CERT|KEY)|NETRC$)|ASKPASS$/.test(name),
  );
  const home = { HOME: scratch, USERPROFILE: scratch, XDG_CONFIG_HOME: scratch };
  return { ...Object.fromEntries(kept), ...home, GIT_CONFIG_NOSYSTEM: "1" };
}

function configFor(route: Route, settings: readonly Setting[], token: GitToken | undefined): Setting[] {
  const isHeader = ([key]: Setting): boolean => key.endsWith(".extraheader");
  if (!route.credentialed) return settings.filter((each) => each[0].startsWith("http.") && !isHeader(each));
  const scopes = settings.filter(isHeader).map(([key]) => key.slice("http.".length, -".extraheader".length));
  const hostOf = (url = ""): string | undefined => URL.parse(url)?.hostname;
  const sendsHeader = [...scopes, token?.serverUrl].some((scope) => scope && hostOf(scope) === hostOf(route.url));
  return [
    // A header that names no server would go to any that a pull request names.
    ["http.extraHeader", ""],
    // Git asks its helpers afresh after a redirect, but carries extra headers along to the new host.
    ["http.followRedirects", sendsHeader ? "false" : "initial"],
  ];
}

/** The runner's settings that decide how a server is reached. */
async function runnerSettings(host: Host): Promise<Setting[]> {
  const keys = String.raw`^(http\.(.*\.)?(proxy|sslcainfo|sslcapath|sslverify|sslbackend|extraheader)|url\..*\.insteadof)$`;
  const { stdout } = await runGit(["config", "--null", "--get-regexp", keys], { cwd: host.scratch, host });
  return parseSettings(stdout);
}

/** Reads what `git config --null` prints. */
export function parseSettings(listing: Buffer): Setting[] {
  return [...listing.toString().matchAll(/([^\n\0]+)\n([^\0]*)\0/g)].map(([, key = "", value = ""]) => [key, value]);
}
