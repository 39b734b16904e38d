// Compares wetdiff's verdicts on seeded mutations of real objects with those of a real kube-apiserver.
// Usage: npx tsx scripts/check-against-apiserver.ts [--seed N] [--count N] [--kind REGEX] [--record FILE] INPUT...
// An input is the output of `wetdiff render --format json`, or a folder of manifests.
// `--record` keeps the verdicts that we share, for test/kubernetes/recorded.test.ts.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import pLimit from "p-limit";
import { groupVersionOf, isBuiltInClusterScoped } from "../src/kubernetes/identity.ts";
import { formatPath } from "../src/kubernetes/server/problem.ts";
import { parseManifests } from "../src/kubernetes/yaml/index.ts";
import { isObject, type JsonObject, listAt, stringAt, toJsonText } from "../src/support/json.ts";
import { groupBy, memoize } from "../src/support/memo.ts";
import { apply, installCrd, isDefinition, NAMESPACE, type Trial, withMetadata } from "./apiserver/apply.ts";
import { startCluster } from "./apiserver/cluster.ts";
import { createMutator, type Mutation, seededChooser } from "./apiserver/mutate.ts";
import { predict } from "./apiserver/predict.ts";

type MutatedTrial = Trial & Mutation & { readonly original: JsonObject };

const CONCURRENCY = 12;
/** Refusals that come from how this one cluster is set up, and not from the object. */
const CLUSTER_SPECIFIC = /failed to allocate IP|already allocated/;
/** Once created, these would linger, or have the server call out. */
const CREATE_ONLY = new Set(["APIService", "CustomResourceDefinition", "Namespace"]);
const METHODS = ["client-side", "client-side", "client-side", "server-side", "server-side", "replace"] as const;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "1" },
    count: { type: "string", default: "1000" },
    kind: { type: "string", default: "" },
    record: { type: "string" },
  },
});
const objects = positionals.flatMap(readObjects).filter((object) => stringAt(object, "metadata", "name"));
const crds = new Map(
  objects
    .filter(isDefinition)
    .map((crd) => [`${stringAt(crd, "spec", "group")}/${stringAt(crd, "spec", "names", "kind")}`, crd]),
);
const originals = objects.flatMap(asOriginal).filter(({ object }) => new RegExp(flags.kind).test(kindOf(object)));
if (originals.length === 0) throw new Error("Name a folder of manifests, or the JSON that `wetdiff render` prints.");

const cluster = await startCluster();
await cluster.request("POST", "/api/v1/namespaces", toJsonText({ metadata: { name: NAMESPACE } }));
const installed = new Map<JsonObject, Promise<boolean>>();
const tally = { compared: 0, refused: 0, missed: 0, falseAlarms: 0 };
const agreed = new Set<MutatedTrial>();
const accepted = new Set<MutatedTrial>();
const all = trials();
// A mutated CRD must be tried before the original is installed. Trials of one object take turns.
for (const phase of [all.filter(({ crd }) => !crd), all.filter(({ crd }) => crd)]) {
  const lanes = groupBy(phase, ({ object }) => `${kindOf(object)}/${stringAt(object, "metadata", "name")}`);
  await pLimit(CONCURRENCY).map(lanes.values(), async (lane) => {
    for (const trial of lane) await compare(trial);
  });
}
cluster.stop();
if (flags.record)
  fs.writeFileSync(
    flags.record,
    `[\n${all
      .filter((trial) => agreed.has(trial))
      .map(recordOf)
      .join(",\n")}\n]\n`,
  );
const agreement = (100 * (tally.compared - tally.missed - tally.falseAlarms)) / tally.compared;
console.log(
  `${cluster.kubeVersion}: ${agreement.toFixed(1)}% of ${tally.compared} verdicts agree. The server refused ${tally.refused}; ` +
    `wetdiff missed ${tally.missed} of those, and refused ${tally.falseAlarms} that it accepted.`,
);
process.exit(tally.falseAlarms > 0 ? 1 : 0);

async function compare(trial: MutatedTrial): Promise<void> {
  const { crd, original } = trial;
  if (crd && !(await memoize(installed, crd, () => installCrd(cluster, crd)))) return;
  const theirs = await apply(cluster, trial);
  if (theirs === null || CLUSTER_SPECIFIC.test(theirs ?? "")) return;
  const ours = await predict(trial, cluster.kubeVersion);
  tally.compared++;
  if (theirs) tally.refused++;
  else accepted.add(trial);
  if (!ours === !theirs) return void agreed.add(trial);
  tally[theirs ? "missed" : "falseAlarms"]++;
  const subject = `${kindOf(original)} ${stringAt(original, "metadata", "name")}, ${trial.method} ${trial.before ? "update" : "create"}`;
  const edit = `${formatPath(trial.path)} = ${toJsonText(trial.value)?.slice(0, 200)}`;
  console.log(`${theirs ? "Missed" : "False alarm"}: ${subject}: ${edit}\n    ${(theirs ?? ours)?.trim().slice(-300)}`);
}

function recordOf(trial: MutatedTrial): string {
  const { original, method, before, path, value } = trial;
  const name = stringAt(original, "metadata", "name");
  return toJsonText({
    kind: original.kind,
    name,
    method,
    update: before !== undefined,
    edits: [{ path, value }],
    accepted: accepted.has(trial),
  });
}

function readObjects(input: string): JsonObject[] {
  if (fs.statSync(input).isFile()) {
    const applications = listAt(JSON.parse(fs.readFileSync(input, "utf8")), "applications");
    return applications.flatMap((application) => listAt(application, "objects")).filter(isObject);
  }
  const files = fs
    .readdirSync(input, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.ya?ml$/.test(name))
    .sort();
  return files.flatMap((name) =>
    parseManifests(fs.readFileSync(path.join(input, name), "utf8")).map(({ object }) => object),
  );
}

/** An object ready to be mutated, unless it is a custom resource without its CRD. */
function asOriginal(object: JsonObject): { object: JsonObject; crd?: JsonObject }[] {
  const [{ group }, kind] = [groupVersionOf(object), kindOf(object)];
  const crd = crds.get(`${group}/${kind}`);
  const isClusterScoped = crd ? stringAt(crd, "spec", "scope") === "Cluster" : isBuiltInClusterScoped(group, kind);
  if (isClusterScoped === undefined) return [];
  const cleaned = withMetadata(object, { namespace: isClusterScoped ? undefined : NAMESPACE, finalizers: undefined });
  return [{ object: cleaned, crd }];
}

/** Each built-in kind is drawn as often as any other, and custom resources as often as eight of them. */
function trials(): MutatedTrial[] {
  const choose = seededChooser(Number(flags.seed));
  const pools = [...groupBy(originals, ({ object, crd }) => (crd ? "" : object.kind))].flatMap(([kind, pool]) =>
    new Array<typeof pool>(kind ? 1 : 8).fill(pool),
  );
  const drawn = Array.from({ length: Number(flags.count) }, () => choose(choose(pools)));
  const mutate = createMutator([...new Set(drawn.map(({ object }) => object))], choose);
  return drawn.map(({ object: original, crd }) => {
    const mutation = mutate(original);
    const isSameObject = mutation.path.join() !== "metadata,name" && !CREATE_ONLY.has(kindOf(original));
    return {
      ...mutation,
      original,
      crd,
      method: choose(METHODS),
      before: choose([false, false, isSameObject]) ? original : undefined,
    };
  });
}

function kindOf(object: JsonObject): string {
  return stringAt(object, "kind") ?? "";
}
