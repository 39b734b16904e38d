// Times the built CLI and Action beside the bare renderer loop, and prints Markdown. See `npm run bench -- --help`.
import os from "node:os";
import path from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { providePrograms } from "../../scripts/setup/index.mjs";
import { RENDERERS, TEST_PROGRAMS } from "../../scripts/setup/programs.mjs";
import { closeServers } from "../action/support/hub.ts";
import { runCleanUps } from "../support/file-end.ts";
import { removeTemporaryFolders } from "../support/files.ts";
import { bumpOf, generatedReleases } from "./bump.ts";
import { mixedFleet, oneLarge, oneSet } from "./fleets.ts";
import { historyOf } from "./history.ts";
import { loopCommands, runLoop } from "./loop.ts";
import type { Measure } from "./measure.ts";
import { type Scenario, scenariosOf } from "./scenarios.ts";
import { stageClone, stageGenerated, type Subject } from "./subjects.ts";
import { renderTable, type Row } from "./table.ts";

/** What one table is about. */
interface Suite {
  /** In Applications. */
  size: number;
  /** The bare loop's commands. */
  loop(): string[][];
  scenarios: Scenario[];
}

const flags = new Command("npm run bench --")
  .description("With nothing chosen: --fleet 100,1000,10000 --set 1000,10000 --large 2,20 --bump 3")
  .option("--fleet <sizes>", "generated fleets of so many Applications", counts)
  .option("--set <sizes>", "one ApplicationSet of so many elements", counts)
  .option("--large <sizes>", "one Application of so many megabytes", counts)
  .option("--bump <sizes>", "a new release, on five clusters, of a chart with so many megabytes of CRDs", counts)
  .option("--charts <old,new>", "the same for two releases of any chart, as folders or archives")
  .option("--values <file>", "with --charts: the values for every cluster")
  .option("--seed <n>", "picks each service's renderer and values", count, 1)
  .option("--repo <dir>", "a clone of any repository")
  .option("--head <ref>", "with --repo: the commit after the change", "HEAD")
  .option("--base <ref>", "with --repo: the commit before it (default: the head's parent)")
  .option("--commits <n>", "with --repo: instead of every command, time the diff of each of its last commits", count)
  .option("--branch <name>", "with --commits: the branch that they went into (default: the clone's)")
  .option("--url <url>", "with --repo: the URL by which Applications name it (default: origin's)")
  .option("--config <file>", "with --repo: a config for both sides")
  .option("--latency <ms>", "for the Action: what each request to GitHub takes", count, 100)
  .option("--bandwidth <MB/s>", "for the Action: how fast GitHub sends and receives", count, 25)
  .option("--only <regexp>", "only the runs whose names match, such as 'cold|diff, warm'", "")
  .option("--rounds <n>", "how often each run is timed", count, 3)
  .option("--no-loop", "leave out the bare loop, and so the ratios")
  .option("--online", "fetch remote sources instead of skipping them", false)
  .parse()
  .opts<{
    fleet?: number[];
    set?: number[];
    large?: number[];
    bump?: number[];
    charts?: string;
    values?: string;
    commits?: number;
    latency: number;
    bandwidth: number;
    seed: number;
    repo?: string;
    head: string;
    url?: string;
    only: string;
    rounds: number;
    loop: boolean;
    online: boolean;
  }>();

const isChosen = flags.fleet ?? flags.set ?? flags.large ?? flags.bump ?? flags.charts ?? flags.repo;
const {
  fleet = [],
  set = [],
  large = [],
  bump = [],
} = isChosen ? flags : { fleet: [100, 1000, 10_000], set: [1000, 10_000], large: [2, 20], bump: [3] };

// A bump's chart comes from loopback, so that run is online. It must not ask the public catalog of CRDs.
if (!flags.online) process.env.WETDIFF_CRD_CATALOG = "off";
const programs = [...RENDERERS, ...TEST_PROGRAMS.filter(({ name }) => name === "node24")];
for (const problem of await providePrograms(programs)) console.error(problem);
const machine = `${os.cpus()[0]?.model}, ${os.availableParallelism()} cores, ${os.platform()}, Node ${process.version}`;
console.log(`${machine}. Rounds: ${flags.rounds}. Peak memory is that of wetdiff's own process.`);
for (const size of fleet) await bench("A mixed fleet", () => commandsOn(stageGenerated(mixedFleet(size, flags.seed))));
for (const size of set) await bench("One set", () => commandsOn(stageGenerated(oneSet(size))));
for (const size of large)
  await bench(`One Application of ${size} MB`, () => commandsOn(stageGenerated(oneLarge(size))));
for (const size of bump) await bench(`A bump of a chart of ${size} MB`, () => bumpOf(generatedReleases(size)));
const { charts, repo, commits } = flags;
if (charts) await bench("A chart's bump", () => bumpOf(charts.split(","), flags.values));
if (repo && commits) await bench(`${nameOf(repo)}, ${commits} commits`, () => historyOf(repo, { ...flags, commits }));
else if (repo) await bench(nameOf(repo), () => commandsOn(stageClone(repo, flags)));

function nameOf(folder: string) {
  return path.basename(flags.url ?? path.resolve(folder), ".git");
}

async function commandsOn(subject: Subject): Promise<Suite> {
  const { scenarios, applications } = await scenariosOf(subject, flags);
  return { size: applications.length, loop: () => loopCommands(subject, applications), scenarios };
}

async function bench(title: string, stage: () => Promise<Suite>) {
  try {
    const suite = await stage();
    const chosen = suite.scenarios.filter(({ name }) => new RegExp(flags.only).test(name));
    const rows: Row[] = chosen.map(({ name, loops }) => ({ name, loops, measures: [] }));
    const commands = flags.loop ? suite.loop() : [];
    const loop: Measure[] = [];
    let failures = 0;
    for (let round = 1; round <= flags.rounds; round++) {
      console.error(`${title}: round ${round}`);
      if (commands.length > 0) {
        const { failed, ...measure } = await runLoop(commands);
        failures = failed;
        loop.push(measure);
      }
      for (const [index, scenario] of chosen.entries()) rows[index].measures.push(await scenario.run());
    }
    const caveat = failures > 0 ? ` Commands of the loop that failed, and may have ended early: ${failures}.` : "";
    console.log(`\n### ${title}\n\nApplications: ${suite.size}.${caveat}\n\n${renderTable(loop, rows)}`);
  } finally {
    closeServers();
    runCleanUps();
    removeTemporaryFolders();
  }
}

function counts(text: string) {
  return text.split(",").map(count);
}

function count(text: string) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1 up.");
}
