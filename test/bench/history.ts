import path from "node:path";
import type { Listing } from "../../src/model/listing.ts";
import { once } from "../../src/support/memo.ts";
import { temporaryFolder } from "../support/files.ts";
import { git } from "../support/repository.ts";
import { loopCommands } from "./loop.ts";
import { type Measure, measureCli } from "./measure.ts";
import { readJson, type Scenario } from "./scenarios.ts";
import { type Clone, copyOf, stageClone } from "./subjects.ts";

/** Each of a clone's last first-parent commits as a pull request, as it comes. The clone is only read. */
export async function historyOf(source: string, given: Clone & { commits: number; branch?: string; online: boolean }) {
  const subject = stageClone(source, given);
  const flags = ["--repo-url", subject.url];
  if (given.branch) flags.push("--target-branch", given.branch);
  if (given.config) flags.push("--config", path.resolve(given.config));
  const cli = (args: string[], cache?: string) =>
    measureCli([...args, ...flags], { repo: source, online: given.online, cache });
  const count = `--max-count=${given.commits}`;
  const commits = git(source, "rev-list", "--first-parent", "--min-parents=1", "--reverse", count, given.head).split(
    "\n",
  );

  // As a push does, each full render adds to the cache of the commit before.
  const caches = once(async () => {
    const [cache, copies] = [temporaryFolder(), new Map<string, string>()];
    for (const commit of commits) {
      await cli(["render", "--ref", `${commit}^`, "--format", "json"], cache);
      copies.set(commit, copyOf(cache));
    }
    return copies;
  });
  function scenarios(name: string, cacheFor: (commit: string) => Promise<string | undefined>): Scenario[] {
    let latest: Measure[] = [];
    async function timeEach() {
      latest = [];
      for (const commit of commits)
        latest.push(await cli(["diff", "--base", `${commit}^`, "--head", commit], await cacheFor(commit)));
      return latest.sort((a, b) => a.seconds - b.seconds)[latest.length >> 1];
    }
    async function slowest() {
      if (latest.length === 0) await timeEach();
      return latest.splice(0).at(-1)!;
    }
    return [
      { name: `median commit, ${name}`, loops: 2, run: timeEach },
      { name: `slowest commit, ${name}`, loops: 2, run: slowest },
    ];
  }
  const { applications } = readJson<Listing>(await cli(["apps", "--ref", given.head, "--format", "json"]));
  return {
    size: applications.length,
    loop: () =>
      loopCommands(
        subject,
        applications.map(({ manifest }) => manifest),
      ),
    scenarios: [
      ...scenarios("warm", async (commit) => copyOf((await caches()).get(commit)!)),
      ...scenarios("cold", async () => undefined),
      { name: "render, cold", loops: 1, run: () => cli(["render", "--ref", given.head, "--format", "json"]) },
      {
        name: "replay of them all, cold",
        loops: 2 * commits.length,
        run: () => cli(["replay", "--commits", String(commits.length), "--ref", given.head]),
      },
    ] satisfies Scenario[],
  };
}
