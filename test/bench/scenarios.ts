import fs from "node:fs";
import path from "node:path";
import type { Listing, Rendering } from "../../src/model/listing.ts";
import { stringAt } from "../../src/support/json.ts";
import { once } from "../../src/support/memo.ts";
import { pullRequest } from "../action/support/events.ts";
import { withoutJsonnet } from "../action/support/renderers.ts";
import { prepareJob } from "../forges/gitlab-job.ts";
import { startGitLab } from "../forges/gitlab-server.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";
import { git, REPO_URL } from "../support/repository.ts";
import { type Measure, measureAction, measureCli, type Network, startSlowHub } from "./measure.ts";
import { copyOf, type Subject } from "./subjects.ts";

export interface Scenario {
  name: string;
  /** How many times the bare loop would have to render the fleet for the same answer. */
  loops: number;
  run(): Promise<Measure>;
}

export interface Conditions extends Network {
  online: boolean;
}

export const CHANGE = ["--base", "main", "--head", "change"];
const AT_HEAD = ["--ref", "change"];

export const readJson = <T>({ output }: { output: string }): T => JSON.parse(fs.readFileSync(output, "utf8"));

/** Everything that is timed. "Warm" is the cache that a push of the base leaves. Set-up is done on first use, and is not timed. */
export async function scenariosOf(subject: Subject, conditions: Conditions) {
  const { repo } = subject;
  const cold = (...args: string[]) => measureCli(args, { repo, online: conditions.online });
  const warmed = once(async () => {
    const cache = temporaryFolder();
    const rendered = await measureCli(["render", "--ref", "main", "--format", "json"], { ...conditions, repo, cache });
    return { cache, rendered };
  });
  const warm = async (...args: string[]) =>
    measureCli(args, { ...conditions, repo, cache: copyOf((await warmed()).cache) });
  const listing = readJson<Listing>(await cold("apps", ...AT_HEAD, "--format", "json"));
  const shard = async (part: string) => (await warm("diff", ...CHANGE, "--shard", part, "--format", "json")).output;
  const shards = once(async () => [await shard("1/2"), await shard("2/2")]);
  const out = () => ["--out", path.join(temporaryFolder(), "out"), "--secrets", "mask"];
  const compared = listing.environments.slice(-2);
  const [changedFile] = git(repo, "diff", "--name-only", "--diff-filter=d", "main", "change").split("\n");
  const field = once(async () => fieldToExplain(readJson((await warmed()).rendered)));
  const exported = once(() => exportOf(listing));

  const scenarios: Scenario[] = [
    { name: "diff, warm", loops: 2, run: () => warm("diff", ...CHANGE) },
    { name: "diff, cold", loops: 2, run: () => cold("diff", ...CHANGE) },
    { name: "render, cold", loops: 1, run: () => cold("render", ...AT_HEAD, "--format", "json") },
    ...pipelineScenarios(subject, conditions),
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
    { name: "apps, cold", loops: 0, run: () => cold("apps", ...AT_HEAD) },
    { name: "init, cold", loops: 0, run: () => cold("init", ...AT_HEAD, "--stdout") },
    { name: "init --from, cold", loops: 1, run: () => cold("init", ...AT_HEAD, "--stdout", "--from", exported()) },
    { name: "verify, cold", loops: 1, run: () => cold("verify", exported(), ...AT_HEAD) },
    { name: "explain a field, cold", loops: 1, run: async () => cold("explain", ...(await field()), "--ref", "main") },
    { name: "replay of one commit, cold", loops: 2, run: () => cold("replay", "--commits", "1", ...AT_HEAD) },
    { name: "merge", loops: 0, run: async () => cold("merge", ...(await shards())) },
  ];
  if (changedFile)
    scenarios.push({
      name: "explain --file, cold",
      loops: 1,
      run: () => cold("explain", "--file", changedFile, ...AT_HEAD),
    });
  if (compared.length === 2)
    scenarios.push({ name: "compare, warm", loops: 0, run: () => warm("compare", ...compared, ...AT_HEAD) });
  return { scenarios, applications: listing.applications.map(({ manifest }) => manifest) };
}

/** The Action against a GitHub with that network's delays, and `wetdiff ci` against a GitLab with none. */
function pipelineScenarios(subject: Subject, conditions: Conditions): Scenario[] {
  const options = { ...conditions, url: subject.url };
  const payload = { repository: { default_branch: "main", private: true } };
  const push = { name: "push", ref: "refs/heads/main", sha: git(subject.repo, "rev-parse", "main"), payload };
  const warmedHub = once(async () => {
    const hub = await startSlowHub(subject, conditions);
    await measureAction(hub, push, options);
    return hub;
  });
  async function cold({ downloads }: { downloads: boolean }) {
    const hub = await startSlowHub(subject, conditions);
    return measureAction(
      hub,
      pullRequest(hub),
      downloads ? { ...options, online: true, env: withoutJsonnet(hub) } : options,
    );
  }
  async function warm() {
    const hub = Object.assign(await warmedHub(), { comments: [] });
    return measureAction(hub, pullRequest(hub), options);
  }
  async function ci() {
    const { cwd, env } = prepareJob(Object.assign(await startGitLab(), { repository: subject.repo }));
    return measureCli(["ci", "--repo-url", subject.url], { ...conditions, repo: cwd, env });
  }
  const scenarios: Scenario[] = [
    { name: "action, warm", loops: 2, run: warm },
    { name: "action, cold", loops: 2, run: () => cold({ downloads: false }) },
    {
      name: "action on a push, cold",
      loops: 1,
      run: async () => measureAction(await startSlowHub(subject, conditions), push, options),
    },
    { name: "ci, cold", loops: 2, run: ci },
  ];
  // A download takes a run that is online, and only a generated fleet is sure to ask no other server.
  if (subject.url === REPO_URL)
    scenarios.push({ name: "action, cold, downloading jsonnet", loops: 2, run: () => cold({ downloads: true }) });
  return scenarios;
}

/** The image of the first Deployment, or else the name of the first object. */
function fieldToExplain({ applications }: Rendering) {
  const all = applications.flatMap((app) => app.objects.map((object) => ({ app, object })));
  const { app, object } = all.find((each) => each.object.kind === "Deployment") ?? all[0];
  const field = object.kind === "Deployment" ? "spec.template.spec.containers[0].image" : "metadata.name";
  return [`${app.instance}/${app.name}`, `${stringAt(object, "kind")}/${stringAt(object, "metadata", "name")}`, field];
}

/** A file that stands for an export of the Argo CD that has the first Application. */
function exportOf({ applications }: Listing) {
  const own = applications.filter(({ instance }) => instance === applications[0].instance);
  const list = { apiVersion: "v1", kind: "List", items: own.map(({ manifest }) => manifest) };
  return path.join(writeFiles(temporaryFolder(), { "export.json": JSON.stringify(list) }), "export.json");
}
