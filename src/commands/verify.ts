import { sourcesOf } from "../argocd/application.ts";
import type { LiveExport, LiveObject } from "../fleet/live-export.ts";
import { instanceOfExport, type LiveMatch, matchApplications, specDifferences } from "../fleet/live-match.ts";
import { compareBytes } from "../git/snapshot.ts";
import type { App, Instance, Resource, Root } from "../model/fleet.ts";
import type { Verification, VerifiedApplication } from "../model/verification.ts";
import { maskSecrets } from "../secrets/index.ts";
import { isObject, type Json, listAt, stringAt, stringsAt } from "../support/json.ts";
import { groupBy } from "../support/memo.ts";
import { joinInside } from "../support/paths.ts";
import { atRef, type RefOptions } from "./at-ref.ts";
import { EVALUATION_RULES } from "./render.ts";

type Difference = Omit<VerifiedApplication, "namespace" | "name">;

const RUN_INIT = "Run `wetdiff init --from` with this export";

/** Compares our Applications, and each one's list of objects, with an export of a running Argo CD. */
export function verifyAgainst(live: LiveExport, options: RefOptions): Promise<Verification> {
  return atRef(options, { renders: false, mayBeEmpty: true }, async (loaded) => {
    const selected = new Set(loaded.applications);
    const instance = instanceOfExport([...new Set(loaded.applications.map((app) => app.instance))], live);
    const isWhole = selected.size === loaded.instances.flatMap(({ applications }) => applications).length;
    // An Application that its parent sends to another cluster belongs to the Argo CD there.
    const matches = matchApplications(instance, live).filter(({ ours, theirs }) =>
      ours ? selected.has(ours) && (theirs !== undefined || !ours.foreign) : isWhole,
    );
    const applications = await Promise.all(
      matches.map(async (match): Promise<VerifiedApplication> => {
        const { namespace, name } = (match.theirs ?? match.ours) as App | LiveObject;
        return { namespace, name, ...(await compare(match, instance)) };
      }),
    );
    const findings = await loaded.check([], EVALUATION_RULES);
    const verification: Verification = {
      schemaVersion: 1,
      instance: instance?.name,
      applications: applications.sort((a, b) => compareBytes(a.name, b.name)),
      notes: applications.some(({ status }) => status !== "matches")
        ? revisionNotes(matches, loaded.fleet.sides.head.commit)
        : [],
      findings: findings.filter((each) => each.environment === undefined && each.instance === instance?.name),
    };
    return maskSecrets(verification, { instances: loaded.instances });
  });
}

async function compare({ ours, theirs }: LiveMatch, instance: Instance | undefined): Promise<Difference> {
  if (!theirs) {
    const message =
      "Argo CD does not have it. If it belongs to another Argo CD or is parked, list the roots under instances, or put it under exclude.applications.";
    return { status: "extra", message };
  }
  if (!ours) return instance?.roots.some((root) => standsFor(root, theirs)) ? { status: "matches" } : missing(theirs);

  const fields = specDifferences(ours, theirs).map((path) => path.join("."));
  const objects = await compareObjects(ours, theirs);
  if (fields.length === 0) return objects;
  const message = `Its spec differs. It was edited in the cluster, or its parent has values or cluster labels that git lacks. ${RUN_INIT}, or commit the edit.`;
  return { ...objects, status: "differs", fields, message };
}

function missing({ parent }: LiveObject): Difference {
  const message = parent
    ? `wetdiff does not find it under ${parent}, which may read clusters or values that git lacks. ${RUN_INIT}.`
    : `Git does not hold it, and nothing in Argo CD makes it. ${RUN_INIT}, or commit it.`;
  return { status: "missing", message };
}

/** A root of the config takes the place of an Application that was made outside git. Its children are compared. */
function standsFor({ preparation: { sources } }: Root, { parent, object }: LiveObject): boolean {
  const { path = "", chart } = stringsAt(object, "spec", "source");
  const isSame = ({ spec }: (typeof sources)[number]): boolean =>
    chart ? spec.chart === chart : joinInside("", spec.path ?? "") === joinInside("", path);
  return parent === undefined && isObject(object.spec) && object.spec.source !== undefined && sources.some(isSame);
}

async function compareObjects(ours: App, { object }: LiveObject): Promise<Difference> {
  const entries = listAt(object, "status", "resources");
  const isUnknown = entries.length === 0 && (stringAt(object, "status", "sync", "status") ?? "Unknown") === "Unknown";
  const outcome = await ours.outcome();
  if (outcome.status === "failed" && isUnknown) return { status: "matches" };
  if (outcome.status === "failed") {
    const message = `wetdiff cannot render it, though Argo CD can. A setting or version may differ. ${RUN_INIT}. \`wetdiff render --app ${ours.name}\` gives the error.`;
    return { status: "differs", message };
  }
  if (outcome.status !== "rendered")
    return { status: "skipped", message: `It was not evaluated. \`wetdiff render --app ${ours.name}\` says why.` };
  if (isUnknown) return { status: "skipped", message: "Argo CD has no list of its objects. See its conditions." };

  // Argo CD also lists what it would prune, and those hooks that are live just now.
  const desired = entries.filter((entry) => isObject(entry) && !entry.requiresPruning && !entry.hook).map(identityOf);
  const rendered = outcome.resources.filter(({ hooks }) => hooks.length === 0);
  const [missingObjects, extraObjects] = [without(desired, outcome.resources), without(rendered, desired)];
  if (missingObjects.length + extraObjects.length === 0) return { status: "matches" };
  const cause = ours.preparation.readsApiVersions
    ? "Its chart asks which APIs the cluster serves: list them under apiVersions."
    : `Argo CD may be at another revision, or have settings that git lacks. ${RUN_INIT}.`;
  return { status: "differs", missingObjects, extraObjects, message: `Its objects differ. ${cause}` };
}

type Identity = Pick<Resource, "group" | "kind" | "namespace" | "name">;

function identityOf(entry: Json): Identity {
  const { group = "", kind = "", namespace = "", name = "" } = stringsAt(entry);
  return { group, kind, namespace, name };
}

/** A custom kind whose CRD git lacks may be cluster-scoped after all, so an empty namespace matches any. */
function without(objects: readonly Identity[], others: readonly Identity[]): string[] {
  const keyOf = ({ group, kind, name }: Identity): string => `${group}/${kind}/${name}`;
  const namespaces = groupBy(others, keyOf);
  const isAmongOthers = (each: Identity): boolean =>
    namespaces
      .get(keyOf(each))
      ?.some(({ namespace }) => !namespace || !each.namespace || namespace === each.namespace) ?? false;
  return objects
    .filter((each) => !isAmongOthers(each))
    .map(({ kind, name }) => `${kind}/${name}`)
    .sort(compareBytes);
}

/** The commonest cause of a difference is that Argo CD has compared another commit. */
function revisionNotes(matches: readonly LiveMatch[], commit: string): string[] {
  const revisions = matches.flatMap(({ ours, theirs }) => {
    const isLocal =
      ours && sourcesOf(ours.manifest).length === 1 && ours.preparation.sources[0]?.fetched?.local === "side";
    return (isLocal && stringAt(theirs?.object, "status", "sync", "revision")) || [];
  });
  const other = revisions.find((revision) => revision !== commit);
  return other && !revisions.includes(commit)
    ? [`Argo CD was at commit ${other}, and not at this one. Pass --ref ${other}.`]
    : [];
}
