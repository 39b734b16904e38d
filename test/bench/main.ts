// Times the built CLI and Action beside the bare renderer loop, and prints Markdown. See `npm run bench -- --help`.
import os from "node:os";
import path from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { providePrograms } from "../../scripts/setup/index.mjs";
import { RENDERERS, TEST_PROGRAMS } from "../../scripts/setup/programs.mjs";
import { closeServers } from "../action/support/hub.ts";
import { removeTemporaryFolders } from "../support/files.ts";
import { mixedFleet, oneLarge, oneSet } from "./fleets.ts";
import { loopCommands, runLoop } from "./loop.ts";
import type { Measure } from "./measure.ts";
import { scenariosOf } from "./scenarios.ts";
import { stageClone, stageGenerated, type Subject } from "./subjects.ts";
import { renderTable, type Row } from "./table.ts";

const flags = new Command("npm run bench --")
  .description("With none of --fleet, --set, --large and --repo: --fleet 100,1000,10000 --set 1000,10000 --large 2,20")
  .option("--fleet <sizes>", "generated fleets of so many Applications", counts)
  .option("--set <sizes>", "one ApplicationSet of so many elements", counts)
  .option("--large <sizes>", "one Application of so many megabytes", counts)
  .option("--seed <n>", "picks each service's renderer and values", count, 1)
  .option("--repo <dir>", "a clone of any repository")
  .option("--head <ref>", "with --repo: the commit after the change", "HEAD")
  .option("--base <ref>", "with --repo: the commit before it (default: the head's parent)")
  .option("--url <url>", "with --repo: the URL by which Applications name it (default: origin's)")
  .option("--config <file>", "with --repo: a config for both sides")
  .option("--only <regexp>", "only the runs whose names match, such as 'cold|diff, warm'", "")
  .option("--rounds <n>", "how often each run is timed", count, 3)
  .option("--no-loop", "leave out the bare loop, and so the ratios")
  .option("--online", "fetch remote sources instead of skipping them", false)
  .parse()
  .opts<{
    fleet?: number[];
    set?: number[];
    large?: number[];
    seed: number;
    repo?: string;
    head: string;
    only: string;
    rounds: number;
    loop: boolean;
    online: boolean;
  }>();

const isChosen = flags.fleet ?? flags.set ?? flags.large ?? flags.repo;
const {
  fleet = [],
  set = [],
  large = [],
} = isChosen ? flags : { fleet: [100, 1000, 10_000], set: [1000, 10_000], large: [2, 20] };

const programs = [...RENDERERS, ...TEST_PROGRAMS.filter(({ name }) => name === "node24")];
for (const problem of await providePrograms(programs)) console.error(problem);
const machine = `${os.cpus()[0]?.model}, ${os.availableParallelism()} cores, ${os.platform()}, Node ${process.version}`;
console.log(`${machine}. Rounds: ${flags.rounds}. Peak memory is that of wetdiff's own process.`);
for (const size of fleet) await bench("A mixed fleet", () => stageGenerated(mixedFleet(size, flags.seed)));
for (const size of set) await bench("One set", () => stageGenerated(oneSet(size)));
for (const size of large) await bench(`One Application of ${size} MB`, () => stageGenerated(oneLarge(size)));
if (flags.repo) await bench(path.basename(path.resolve(flags.repo)), () => stageClone(flags.repo!, flags));

async function bench(title: string, stage: () => Subject) {
  try {
    const subject = stage();
    const { scenarios, applications } = scenariosOf(subject, flags);
    const chosen = scenarios.filter(({ name }) => new RegExp(flags.only).test(name));
    const rows: Row[] = chosen.map(({ name, loops }) => ({ name, loops, measures: [] }));
    const commands = flags.loop ? loopCommands(subject, applications) : [];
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
    console.log(`\n### ${title}\n\nApplications: ${applications.length}.${caveat}\n\n${renderTable(loop, rows)}`);
  } finally {
    closeServers();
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
