import { type ChildProcess, execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import { DIST } from "../../support/cli.ts";
import { temporaryFolder } from "../../support/files.ts";
import { git } from "../../support/repository.ts";
import type { Trigger } from "./events.ts";
import { type Hub, TOKEN } from "./hub.ts";
import { RUNTIME_TOKEN } from "./results.ts";

const ACTION: { inputs: Record<string, { default?: string }> } = parse(fs.readFileSync("action.yml", "utf8"));

export interface RunOptions {
  inputs?: Record<string, string>;
  env?: Record<string, string>;
  /** The commit to check out at depth 1, or false for no checkout. Default: the event's. */
  checkout?: string | false;
  /** Runs as on github.com, with artifacts and a cache. Default: as on Enterprise Server, with neither. */
  cloud?: boolean;
  /** Changes the checkout before the step starts. */
  prepare?: (workspace: string) => void;
  onStart?: (step: ChildProcess) => void;
}

/** Runs the Action's main and post steps on Node 24, as GitHub's runner does. */
export async function runAction(hub: Hub, trigger: Trigger, options: RunOptions = {}) {
  const [root, temporary] = [temporaryFolder(), temporaryFolder()];
  const at = (name: string) => path.join(root, name);
  for (const folder of [at("work"), at("home"), at("tmp")]) fs.mkdirSync(folder);
  for (const name of ["output", "summary", "state"]) fs.writeFileSync(at(name), "");
  fs.writeFileSync(at("event.json"), JSON.stringify(trigger.payload));
  if (options.checkout !== false) checkOut(hub, at("work"), options.checkout ?? trigger.sha, options.cloud);
  options.prepare?.(at("work"));
  hub.runRef = trigger.ref;

  const inputs = { ...options.inputs };
  for (const name of Object.keys(inputs)) if (!ACTION.inputs[name]) throw new Error(`action.yml has no input ${name}`);
  for (const [name, input] of Object.entries(ACTION.inputs))
    inputs[name] ??= input.default?.replace("${{ github.token }}", TOKEN) ?? "";
  // The toolkit takes a server for Enterprise Server unless its name ends in .localhost.
  const cloud = { GITHUB_SERVER_URL: hub.namedUrl, GITHUB_API_URL: hub.url, ACTIONS_RESULTS_URL: hub.url };
  const env = {
    ...prefixed(
      "INPUT_",
      Object.entries(inputs).map(([name, value]) => [name.toUpperCase(), value]),
    ),
    PATH: process.env.PATH,
    WETDIFF_CRD_CATALOG: "off",
    HOME: at("home"),
    TMPDIR: at("tmp"),
    RUNNER_TEMP: temporary,
    ...prefixed(
      "GITHUB_",
      Object.entries({ REPOSITORY: "example/fleet", RUN_ID: "1", RUN_ATTEMPT: "1", SERVER_URL: hub.url }),
    ),
    GITHUB_API_URL: `${hub.url}/api/v3`,
    GITHUB_EVENT_NAME: trigger.name,
    GITHUB_EVENT_PATH: at("event.json"),
    GITHUB_SHA: trigger.sha,
    GITHUB_REF: trigger.ref,
    GITHUB_WORKSPACE: at("work"),
    GITHUB_OUTPUT: at("output"),
    GITHUB_STEP_SUMMARY: at("summary"),
    GITHUB_STATE: at("state"),
    ...(options.cloud && { ...cloud, ACTIONS_RUNTIME_TOKEN: RUNTIME_TOKEN, ACTIONS_CACHE_SERVICE_V2: "true" }),
    ...options.env,
  };
  const main = await runStep(at("work"), env, options.onStart);
  const outputs = readPairs(at("output"));
  const state = readPairs(at("state"));
  // The post step of a finished run only starts Node and ends, so one test of it is enough.
  const post =
    state.finished && !options.onStart
      ? undefined
      : await runStep(at("work"), { ...env, ...prefixed("STATE_", Object.entries(state)) });
  const summary = fs.readFileSync(at("summary"), "utf8");
  const leftovers = fs.readdirSync(at("tmp"));
  return { ...main, post, outputs, summary, leftovers, commands: commandsIn(main.log), workspace: at("work") };
}

/** As actions/checkout does. It keeps the token in the checkout only where the Action's own would not be sent. */
export function checkOut(hub: Hub, workspace: string, commit: string, keepToken = false) {
  git(workspace, "init", "--quiet");
  git(workspace, "remote", "add", "origin", `${hub.url}/example/fleet`);
  // As actions/checkout leaves it: with a ref, by which a later fetch tells the server what it need not send.
  git(workspace, "fetch", "--quiet", "--depth=1", `file://${hub.repository}`, `${commit}:refs/remotes/pull/1/merge`);
  git(workspace, "checkout", "--quiet", "--detach", commit);
  if (keepToken) git(workspace, "config", `http.${hub.url}/.extraheader`, `Authorization: Bearer ${TOKEN}`);
}

function runStep(cwd: string, env: NodeJS.ProcessEnv, onStart?: RunOptions["onStart"]) {
  return new Promise<{ code: number | string; log: string }>((resolve, reject) => {
    const step = execFile(
      "node24",
      [path.join(DIST, "action.js")],
      { cwd, env, maxBuffer: Infinity },
      (error, stdout, stderr) => {
        if (error?.code === "ENOENT") reject(new Error("node24 is not on PATH. `npm test` installs it."));
        resolve({ code: error ? (error.code ?? error.signal!) : 0, log: stdout + stderr });
      },
    );
    onStart?.(step);
  });
}

function prefixed(prefix: string, entries: string[][]) {
  return Object.fromEntries(entries.map(([name, value]) => [prefix + name, value]));
}

function readPairs(file: string): Record<string, string> {
  const pairs = fs.readFileSync(file, "utf8").matchAll(/^(?<name>.+?)<<(?<end>.+)\n(?<value>[^]*?)\n\k<end>$/gm);
  return Object.fromEntries([...pairs].map(({ groups }) => [groups!.name, groups!.value]));
}

/** The workflow commands in a log that the runner would obey. */
function commandsIn(log: string) {
  const commands: { name: string; properties: string; message: string }[] = [];
  let awaited: string | undefined;
  for (const line of log.split(/[\r\n]+/)) {
    const match = /^\s*::([\w-]+) ?(.*?)::(.*)/.exec(line) ?? /##\[([\w-]+) ?(.*?)\](.*)/.exec(line);
    if (!match) continue;
    const [, name, properties, message] = match;
    if (awaited === name) awaited = undefined;
    else if (awaited) continue;
    else if (name === "stop-commands") awaited = message;
    else commands.push({ name, properties, message });
  }
  return commands;
}
