import type { AssumedCluster } from "../model/assumed-cluster.ts";
import type { App, Definition } from "../model/fleet.ts";
import type { RuleName } from "../model/rules.ts";
import { assumedClusterOf } from "../queries/assumed-cluster.ts";
import { pairOf, resourcesOf, setIn } from "../queries/change.ts";
import { stringAt, toJsonText } from "../support/json.ts";
import type { Observation, RuleContext } from "./rule.ts";
import { sentences } from "./sentences.ts";

/** These depend on which clusters are the same, which is not known of assumed ones. */
const COLLISIONS: readonly RuleName[] = ["shared-resource", "duplicate-application"];

/** These presume that the base's objects are live. */
const UPDATES: readonly RuleName[] = ["immutable-field", "destructive-prune", "application-deleted"];

/** On an assumed cluster findings stand as they are, except those that the assumption itself may have caused. */
export async function adjustForAssumedClusters(observation: Observation, context: RuleContext): Promise<Observation[]> {
  const { rule, owner, subject, message, severity } = observation;
  const definition = [owner?.definition, "definition" in subject ? subject.definition : undefined].find(
    (each) => each && assumedClusterOf(each),
  );
  const cluster = definition && assumedClusterOf(definition);
  const downgraded = (reason: string): Observation[] => [
    severity === "error" ? { ...observation, severity: "warning", message: sentences(message, reason) } : observation,
  ];
  if (rule === "application-deleted" && changesGenerator(owner, context))
    return downgraded("Its ApplicationSet may still generate it: the clusters that one side selects are not known");
  if (!cluster || rule === "not-evaluated") return [observation];

  const unknown = (reason: string): Observation => ({
    ...observation,
    rule: "not-evaluated",
    severity: "error",
    identity: `assumed ${rule} ${observation.identity}`,
    message: sentences(reason, message, remedyFor(definition)),
  });

  if (rule === "render-failed" && owner?.type === "application") {
    const gone = cluster.namedBy.find(
      (path) => isDeleted(path, context) && message.includes(path.split("/").at(-1) ?? ""),
    );
    if (gone)
      return downgraded(`Only ${gone} told of the cluster ${cluster.name}. If that has left Argo CD, all is well`);
    if (severity !== "error" || !(await mayFailForMadeUpValue(owner, message, cluster, context))) return [observation];
    const isAffected = pairOf(owner, context.change)?.affected ?? true;
    const reason = `This Application does not render with the made-up values of ${cluster.name}`;
    return [{ ...unknown(reason), severity: isAffected ? "error" : "notice", new: isAffected }];
  }
  if (cluster.isNew && UPDATES.includes(rule))
    return downgraded(
      `This holds only if ${cluster.name}, which the base does not tell of, already runs this Application`,
    );
  if (isAboutDestination(observation, cluster)) return [];
  if (COLLISIONS.includes(rule))
    return downgraded(`This may not happen on the real clusters: ${cluster.name} is assumed`);
  if (!UPDATES.includes(rule) && isAboutAssumedValue(observation, cluster))
    return downgraded(`That value is assumed, since neither git nor the config lists the clusters`);
  if (rule === "immutable-field" && severity === "error" && cluster.isStandIn && observation.new !== false) {
    const reason = "Whether any cluster has this object is unknown";
    return [...downgraded(reason), unknown(reason)];
  }
  return [observation];
}

/** A project's destinations cannot name a server that was made up. */
function isAboutDestination({ rule, identity, message, owner }: Observation, cluster: AssumedCluster): boolean {
  if (owner?.type !== "application" || owner.cluster.name !== cluster.name) return false;
  if (rule === "project-destination") return identity !== "cluster";
  return rule === "project-resource" && message.includes("destinations");
}

/** The field at fault holds a made-up value, or a URL that was inferred and may be spelt otherwise. */
function isAboutAssumedValue({ rule, subject }: Observation, { annotations, madeUp, name }: AssumedCluster): boolean {
  if (!("path" in subject)) return false;
  const field = stringAt("resource" in subject ? subject.resource.object : subject.definition.object, ...subject.path);
  if (rule === "project-source" && Object.values(annotations).some((url) => url === field)) return true;
  return madeUp.some((value) => value !== name && field?.includes(value));
}

/** The Application's set takes up a cluster generator, or gives one up, so the two sides' names cannot be compared. */
function changesGenerator(owner: Observation["owner"], { change }: RuleContext): boolean {
  const before = owner?.definition.parent;
  if (!change || before?.type !== "set") return false;
  const after = setIn(change.head, before);
  return after !== undefined && after.generated.length > 0 && !before.assumptions !== !after.assumptions;
}

function isDeleted(path: string, { change }: RuleContext): boolean {
  return change?.base.snapshot.resolve(path) !== undefined && change.head.snapshot.resolve(path) === undefined;
}

/** It is not the values' fault if the base rendered with the same ones, and the error names none of them. */
async function mayFailForMadeUpValue(
  app: App,
  message: string,
  { madeUp, name }: AssumedCluster,
  { change }: RuleContext,
): Promise<boolean> {
  const valuesIn = (each: App | undefined): string[] => {
    const { source, sources } = each?.manifest.spec ?? {};
    return madeUp.filter((value) => toJsonText([source ?? {}, sources ?? []]).includes(value));
  };
  const passed = valuesIn(app);
  if (passed.length === 0) return false;
  if (passed.some((value) => value !== name && message.includes(value))) return true;
  const base = pairOf(app, change)?.base;
  return !(await resourcesOf(base)) || passed.some((value) => !valuesIn(base).includes(value));
}

function remedyFor({ parent }: Definition): string | undefined {
  if (parent.type === "root") return undefined;
  const [assumption] = (parent.type === "set" && parent.assumptions) || [];
  return assumption ? `List the clusters in .wetdiff.yaml:\n${assumption.config}` : remedyFor(parent.definition);
}
