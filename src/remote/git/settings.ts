import { runGit } from "../../git/command.ts";
import type { Host } from "../../model/host.ts";

export type GitSetting = readonly [key: string, value: string];

const CONCERNS = [
  String.raw`http\.(.*\.)?(proxy|sslcainfo|sslcapath|sslverify|sslbackend|extraheader)`,
  String.raw`url\..*\.insteadof`,
  String.raw`credential\.(.*\.)?helper`,
  String.raw`core\.sshcommand`,
];

/** The runner's settings that decide how a server is reached. */
export async function runnerSettings(host: Host): Promise<GitSetting[]> {
  const keys = `^(${CONCERNS.join("|")})$`;
  const { stdout } = await runGit(["config", "--null", "--get-regexp", keys], { cwd: host.scratch, host });
  return parseSettings(stdout);
}

/** Reads what `git config --null` prints. */
export function parseSettings(listing: Buffer): GitSetting[] {
  return [...listing.toString().matchAll(/([^\n\0]+)\n([^\0]*)\0/g)].map(([, key = "", value = ""]) => [key, value]);
}

/** What stands between the section and the name in each key such as `http.URL.extraheader`. */
export function scopesOf(settings: readonly GitSetting[], name: string): string[] {
  return settings.flatMap(([key]) => (key.endsWith(`.${name}`) && key.split(".").slice(1, -1).join(".")) || []);
}
