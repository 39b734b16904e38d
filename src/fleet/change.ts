import { effectiveProject } from "../argocd/projects.ts";
import { trackingLabel } from "../argocd/tracking.ts";
import { typoIn } from "../argocd/typos.ts";
import type { RootConfig } from "../config/schema.ts";
import type { App, Change, Definition, Instance, Pair } from "../model/fleet.ts";
import type { Observer } from "../model/host.ts";
import type { Both } from "../sides/revisions.ts";
import type { Sides } from "../sides/sides.ts";
import { type Fault, NotEvaluatedError, RefusedError } from "../support/errors.ts";
import { isEqual } from "../support/json.ts";
import { memoize, once } from "../support/memo.ts";

/** The keys of argocd-cm that decide which rendered objects Argo CD applies. */
const FILTERS = ["resource.exclusions", "resource.inclusions"];

/** Pairs the two sides' Applications by id, and tells which are affected. */
export async function changeBetween(
  { base, head }: Both<Instance>,
  { run, changedFiles }: Pick<Sides, "run" | "changedFiles">,
  abandoned: readonly RootConfig[],
): Promise<Change> {
  const pairs =
    base === head
      ? base.applications.map((app) => ({ id: app.id, base: app, head: app, affected: false }))
      : await pairsOf(base, head, new Set(abandoned.map(({ path }) => path)), run.host.observer);
  return { base, head, pairs, changedFiles };
}

async function pairsOf(
  base: Instance,
  head: Instance,
  abandoned: ReadonlySet<string>,
  observer: Observer,
): Promise<Pair[]> {
  const [before, after] = [indexOf(base), indexOf(head)];
  const projects = new Map<string, boolean>();
  const sameProject = (name: string): boolean =>
    memoize(projects, name, () => isEqual(effectiveProject(name, base), effectiveProject(name, head)));
  const whyAffected = (a: App, b: App): string | undefined => {
    if (!isEqual(a.manifest, b.manifest) || !isEqual(a.definition.object, b.definition.object))
      return "its spec changed";
    if (a.preparation.key !== b.preparation.key) return "something that it reads changed";
    if (!isEqual(contextOf(a), contextOf(b))) return "its cluster or Argo CD's settings changed";
    return sameProject(b.manifest.spec.project) ? undefined : "its project changed";
  };

  const ids = new Set([...head.applications, ...base.applications].map(({ id }) => id));
  return Promise.all(
    [...ids].map(async (id): Promise<Pair> => {
      const [a, b] = [before.apps.get(id), after.apps.get(id)];
      const reason = a && b ? whyAffected(a, b) : "only one side has it";
      if (reason) observer.rendered?.(id, reason);
      if (a && b) return { id, base: a, head: b, affected: reason !== undefined };
      const unknown = a
        ? await faultAbove(a.definition, after, abandoned)
        : b && (await faultAbove(b.definition, before, new Set()));
      return { id, base: a, head: b, affected: true, ...(unknown && { unknown }) };
    }),
  );
}

/** What decides an Application's objects besides its spec and its files. */
function contextOf({ cluster, manifest, instance: { settings } }: App): unknown {
  const { name, server, project } = cluster.known ?? {};
  return [
    cluster.id,
    cluster.kubeVersion,
    name,
    server,
    project,
    trackingLabel(manifest, settings),
    FILTERS.map((key) => settings.values[key]),
  ];
}

interface Index {
  readonly instance: Instance;
  readonly apps: ReadonlyMap<string, App>;
  sets(): ReadonlyMap<string, Instance["sets"][number]>;
}

function indexOf(instance: Instance): Index {
  const byId = <T extends { id: string }>(items: readonly T[]): Map<string, T> =>
    new Map(items.map((item) => [item.id, item]));
  return { instance, apps: byId(instance.applications), sets: once(() => byId(instance.sets)) };
}

/**
 * Why it is unknown whether the other side has this definition: its root, set or parent failed or was skipped there.
 */
async function faultAbove(
  { parent, namespace, name }: Definition,
  other: Index,
  abandoned: ReadonlySet<string>,
): Promise<Fault | undefined> {
  const { rejects, roots } = other.instance;
  const rejected = rejects.find(({ definition }) => definition.namespace === namespace && definition.name === name);
  if (rejected) return rejected.fault;
  if (parent.type === "root") {
    if (!abandoned.has(parent.path)) return roots.find(({ path, fault }) => fault && path === parent.path)?.fault;
    return new NotEvaluatedError(`Its root, ${parent.path}, is no longer checked.`, {
      reason: "clusters",
      remedy: "If it is still deployed, list it in the config.",
    });
  }
  const counterpart = parent.type === "set" ? other.sets().get(parent.id) : other.apps.get(parent.id);
  if (!counterpart) return faultAbove(parent.definition, other, abandoned);
  if (counterpart.type === "set") return counterpart.fault;
  const outcome = await counterpart.outcome();
  if (outcome.status !== "rendered") return outcome.fault;
  // A parent with a misspelt child cannot sync, so it prunes nothing.
  const typo = outcome.resources.flatMap((each) => (each.name === name && typoIn(each.object)) || [])[0];
  return typo && new RefusedError(typo.message);
}
