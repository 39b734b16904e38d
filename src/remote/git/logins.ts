import { type GitToken, gitTokenAuthorization, runGit } from "../../git/command.ts";
import type { Environment, Host } from "../../model/host.ts";
import { once } from "../../support/memo.ts";
import { homeWithoutNetrc, hostsBeforeDefault } from "./netrc.ts";
import { type GitSetting, runnerSettings, scopesOf } from "./settings.ts";
import { type Route, routesTo } from "./url.ts";

// A pull request chooses the servers, so a login that does not say which one it is for goes only to those that the
// runner itself names.

export interface GitTrust {
  readonly token?: GitToken;
  /** This repository's URLs, from its remotes or the flags. */
  readonly ownUrls?: readonly string[];
}

export interface Logins {
  /** The routes that are worth trying and safe to try, in order. */
  routesTo(repoURL: string): Promise<Route[]>;
  /** What git is to run with on a route. */
  setUp(route: Route): Promise<{ config: GitSetting[]; env: Environment; token?: GitToken }>;
}

/** An empty value also hides `core.askPass` and SSH_ASKPASS. */
const NO_ASKPASS = { GIT_ASKPASS: "" };

export function openLogins(host: Host, { token, ownUrls = [] }: GitTrust): Logins {
  const settings = once(() => runnerSettings(host));
  const hasBlanketHelper = once(async () => (await settings()).some(isHelper) && answersAnyHost(host));
  const netrcHosts = once(() => hostsBeforeDefault(host.env));
  const otherHome = once(() => homeWithoutNetrc(host));
  const headerScopes = async (): Promise<string[]> => [
    ...scopesOf(await settings(), "extraheader"),
    ...(token ? [token.serverUrl] : []),
  ];
  const isNamed = async (url: string): Promise<boolean> =>
    [...ownUrls, ...(await headerScopes()), ...scopesOf(await settings(), "helper")].some((named) =>
      agreeOn(["protocol", "host"], named, url),
    );

  return {
    async routesTo(repoURL) {
      const rewrites = (await settings()).filter(([key]) => key.startsWith("url."));
      const routes: Route[] = [];
      for (const route of routesTo(repoURL)) {
        const applying = rewrites.filter(([, prefix]) => route.url.startsWith(prefix));
        const wouldMoveLogin = applying.some((each) => movesLogin(each, route.url)) && !(await isNamed(route.url));
        // An `insteadOf` may lead to a mirror or add a token, and an anonymous git does not see it.
        const needsRewrite = applying.length > 0 && !wouldMoveLogin && route.url.startsWith("http");
        if (route.credentialed ? !wouldMoveLogin : !needsRewrite) routes.push(route);
      }
      const onOwnServer = routes.filter(
        ({ url, credentialed }) => credentialed && token && gitTokenAuthorization(token, url),
      );
      return [...routes, ...onOwnServer.map((route) => ({ ...route, withToken: true }))];
    },

    async setUp({ url, credentialed, withToken }) {
      if (!credentialed) {
        const config = (await settings()).filter(([key]) => key.startsWith("http.") && !key.endsWith(".extraheader"));
        return { config, env: withoutLogins(host) };
      }
      const [named, blanket, listed] = await Promise.all([isNamed(url), hasBlanketHelper(), netrcHosts()]);
      const hidesNetrc = listed !== undefined && !named && !listed.includes(URL.parse(url)?.hostname ?? "");
      // Git carries extra headers along to the new host after a redirect, and asks its helpers and .netrc afresh.
      const wouldFollow =
        (named && blanket) ||
        (listed !== undefined && !hidesNetrc) ||
        (await headerScopes()).some((scope) => agreeOn(["hostname"], scope, url));
      const config: GitSetting[] = [
        ["http.extraHeader", ""],
        ["http.followRedirects", wouldFollow ? "false" : "initial"],
      ];
      if (blanket && !named) config.push(["credential.helper", ""]);
      const forStranger = !named && { ...NO_ASKPASS, ...withoutAgentForwarding(host.env, await settings()) };
      const env = { ...host.env, ...forStranger, ...(hidesNetrc && (await otherHome())) };
      return { config, env, token: withToken ? token : undefined };
    },
  };
}

/** Even one with a URL may be for any host, as `credential.https://.helper` is. */
function isHelper([key]: GitSetting): boolean {
  return key.startsWith("credential.");
}

/** An SSH key is not revealed to the server, but `ForwardAgent` would let the server use it elsewhere. */
function withoutAgentForwarding(env: Environment, settings: readonly GitSetting[]): Environment {
  const configured = settings.findLast(([key]) => key === "core.sshcommand")?.[1];
  const command = env.GIT_SSH_COMMAND || configured || (env.GIT_SSH ? "" : "ssh");
  // Another program may not know the option.
  return /^(?:\S*[/\\])?ssh(?:\.exe)?(?:\s|$)/i.test(command) ? { GIT_SSH_COMMAND: `${command} -a` } : {};
}

/**
 * Tests for a credential helper that answers for any host, such as a script that prints a token, by asking about a host
 * that cannot exist.
 */
async function answersAnyHost(host: Host): Promise<boolean> {
  const input = "protocol=https\nhost=no-such-host.invalid\nusername=wetdiff\n\n";
  return (await runGit(["credential", "fill"], { cwd: host.scratch, host, env: NO_ASKPASS, input })).code === 0;
}

/** `https://TOKEN@example.com` instead of `https://example.com` also rewrites `https://example.com.evil.test`. */
function movesLogin([key, prefix]: GitSetting, url: string): boolean {
  return /^url\.https?:\/\/[^/]*@[^/]*\.insteadof$/i.test(key) && !url.startsWith("/", prefix.length);
}

function agreeOn(parts: readonly (keyof URL)[], a: string, b: string): boolean {
  return URL.canParse(a) && parts.every((part) => URL.parse(a)?.[part] === URL.parse(b)?.[part]);
}

/** No home (so no .netrc), no configuration, and no variable that adds a login. */
function withoutLogins({ env, scratch }: Host): Environment {
  const kept = Object.entries(env).filter(
    ([name]) => !/^(?:GIT_CONFIG|GIT_SSL_(?:CERT|KEY)|NETRC$)|ASKPASS$/.test(name),
  );
  const home = { HOME: scratch, USERPROFILE: scratch, XDG_CONFIG_HOME: scratch };
  return { ...Object.fromEntries(kept), ...home, GIT_CONFIG_NOSYSTEM: "1" };
}
