import fs from "node:fs";
import path from "node:path";
import type { Listing } from "../../src/model/listing.ts";
import { once } from "../../src/support/memo.ts";
import { temporaryFolder } from "../support/files.ts";
import { type Measure, measureAction, measureCli } from "./measure.ts";
import { copyOf, type Subject } from "./subjects.ts";

export interface Scenario {
  name: string;
  /** How many times the bare loop would have to render the fleet for the same answer. */
  loops: 0 | 1 | 2;
  run(): Measure | Promise<Measure>;
}

const CHANGE = ["--base", "main", "--head", "change"];
const AT_HEAD = ["--ref", "change"];

/** Everything that is timed. "Warm" is the cache that a push of the base leaves. Set-up is done on first use, and is not timed. */
export function scenariosOf(subject: Subject, { online }: { online: boolean }) {
  const cli = (args: string[], cache = temporaryFolder()) => measureCli(subject, args, { online, cache });
  const warmed = once(() => {
    const cache = temporaryFolder();
    cli(["render", "--ref", "main", "--format", "json"], cache);
    return cache;
  });
  const warm = (...args: string[]) => cli(args, copyOf(warmed()));
  const listing: Listing = JSON.parse(fs.readFileSync(cli(["apps", ...AT_HEAD, "--format", "json"]).output, "utf8"));
  const shards = once(() =>
    ["1/2", "2/2"].map((part) => warm("diff", ...CHANGE, "--shard", part, "--format", "json").output),
  );
  const out = () => ["--out", path.join(temporaryFolder(), "out"), "--secrets", "mask"];
  const compared = listing.environments.slice(-2);

  const scenarios: Scenario[] = [
    { name: "diff, warm", loops: 2, run: () => warm("diff", ...CHANGE) },
    { name: "diff, cold", loops: 2, run: () => cli(["diff", ...CHANGE]) },
    { name: "render, cold", loops: 1, run: () => cli(["render", ...AT_HEAD, "--format", "json"]) },
    { name: "action, cold", loops: 2, run: () => measureAction(subject, { online }) },
    ...["markdown", "json", "html", "sarif"].map((format): Scenario => ({
      name: `diff as ${format}, warm`,
      loops: 2,
      run: () => warm("diff", ...CHANGE, "--format", format),
    })),
    { name: "diff of the working tree, warm", loops: 2, run: () => warm("diff") },
    { name: "diff --all, warm", loops: 2, run: () => warm("diff", ...CHANGE, "--all") },
    { name: "render as text, warm", loops: 1, run: () => warm("render", ...AT_HEAD) },
    { name: "render --out, warm", loops: 1, run: () => warm("render", ...AT_HEAD, ...out()) },
    { name: "check, warm", loops: 1, run: () => warm("check", ...AT_HEAD) },
    { name: "apps, cold", loops: 0, run: () => cli(["apps", ...AT_HEAD]) },
    { name: "init, cold", loops: 0, run: () => cli(["init", ...AT_HEAD, "--stdout"]) },
    { name: "merge", loops: 0, run: () => cli(["merge", ...shards()]) },
  ];
  if (compared.length === 2)
    scenarios.push({ name: "compare, warm", loops: 0, run: () => warm("compare", ...compared, ...AT_HEAD) });
  return { scenarios, applications: listing.applications.map(({ manifest }) => manifest) };
}
