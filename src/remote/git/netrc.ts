import fs from "node:fs/promises";
import path from "node:path";
import type { Environment, Host } from "../../model/host.ts";
import { homeOf } from "../helm/logins.ts";

// Git has curl read ~/.netrc, with no setting against it, and curl gives a `default` entry to any host that asks.

const NAMES = [".netrc", "_netrc"];

/** The hosts that have an entry before a `default` one. Undefined when there is no `default`. */
export async function hostsBeforeDefault(env: Environment): Promise<string[] | undefined> {
  const files = [env.NETRC || [], NAMES.map((name) => path.join(gitHomeOf(env), name))].flat();
  for (const file of files) {
    const text = await fs.readFile(file, "utf8").catch(() => "");
    const words = text
      .toLowerCase()
      .replace(/^[ \t]*#.*|"/gm, "")
      .split(/\s+/);
    // Curl takes the word for an entry even where it is another host's user name.
    const end = words.indexOf("default");
    if (end >= 0) return words.slice(0, end).filter((_, at) => words[at - 1] === "machine");
  }
  return undefined;
}

/** The variables for a home with links to all that the runner's holds but its .netrc, so that other logins still work. */
export async function homeWithoutNetrc({ env, scratch }: Host): Promise<Environment> {
  const [real, home] = [path.resolve(gitHomeOf(env)), await fs.mkdtemp(path.join(scratch, "home-"))];
  const names = (await fs.readdir(real).catch(() => [])).filter((name) => !NAMES.includes(name.toLowerCase()));
  // Where Windows allows no link, git goes without that login.
  await Promise.allSettled(names.map((name) => fs.symlink(path.join(real, name), path.join(home, name))));
  return { HOME: home, NETRC: undefined };
}

/** Git for Windows heeds HOME too. */
function gitHomeOf(env: Environment): string {
  return env.HOME || homeOf(env);
}
