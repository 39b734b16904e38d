import type { IgnoreRule } from "../config/ignore.ts";
import { compareBytes } from "../git/snapshot.ts";
import type { Effect, Fate, Fold, ResourceChange } from "../model/application-change.ts";
import type { App, Resource } from "../model/fleet.ts";
import { isTurnOver, nextTurn } from "../support/in-turns.ts";
import { type ObjectFates, reasonFor } from "../sync/fates/fate.ts";
import { effectsOf } from "./effects.ts";
import type { FieldEdit } from "./fields.ts";
import { ignoringFor } from "./ignoring.ts";
import { noiseOf } from "./noise.ts";
import { diffObject } from "./object.ts";
import { differs, isGenerated, type ObjectPair } from "./pairing.ts";
import { withoutRandom } from "./random.ts";
import { stalePodsOf } from "./stale-pods.ts";

const FEW_OBJECTS = 5;

export interface ResourceDiffContext {
  /** A side is undefined where the Application has no objects there. */
  readonly base: App | undefined;
  readonly head: App | undefined;
  readonly ignore: readonly IgnoreRule[];
  /** Absent where the two sides are not one Application before and after a change. */
  readonly fates?: ObjectFates;
  /** Further noise, known to the caller. */
  readonly foldOf?: (edit: FieldEdit) => Fold | undefined;
}

/** The changes among one Application's paired objects, sorted by kind and name. */
export async function diffResources(
  pairs: readonly ObjectPair[],
  context: ResourceDiffContext,
): Promise<ResourceChange[]> {
  const renames = new Map<string, string>();
  for (const { before, after } of pairs)
    if (before && after && before.name !== after.name) renames.set(before.name, after.name);

  // An Application that held nothing and now holds much is as good as new.
  const isFilled = pairs.length > FEW_OBJECTS && pairs.every(({ before }) => !before);
  const known = { ...context, pairs, renames, isWhole: isFilled || !context.base || !context.head };
  const changes: ResourceChange[] = [];
  for (const pair of pairs.filter(differs)) changes.push(await diffResource(pair, known));
  const sortKey = ({ kind, namespace, name }: ResourceChange): string => `${kind} ${namespace} ${name}`;
  return explainRestarts(changes).sort((a, b) => compareBytes(sortKey(a), sortKey(b)));
}

/** The objects that a digest-suffixed successor replaces. They leave git, though the two are shown as one edit. */
export function supersededIn(pairs: readonly ObjectPair[], fates: ObjectFates | undefined): ResourceChange[] {
  return pairs.flatMap(({ before, after }) => {
    if (!before || !after || before.name === after.name || isGenerated(after)) return [];
    const { group, kind, namespace, name } = before;
    const folds: Fold[] = [{ reason: "hash-suffix" }];
    const fate = fateOf(before, fates);
    return [
      {
        group,
        kind,
        namespace,
        name,
        change: "removed",
        ...(fate && { fate }),
        diff: "",
        hunks: [],
        folds,
        effects: [],
        versions: [],
      },
    ];
  });
}

interface PairContext extends ResourceDiffContext {
  readonly pairs: readonly ObjectPair[];
  /** Hash-suffixed names, and their successors. */
  readonly renames: ReadonlyMap<string, string>;
  /** The Application comes or goes as a whole. */
  readonly isWhole: boolean;
}

async function diffResource(pair: ObjectPair, context: PairContext): Promise<ResourceChange> {
  const { before, after } = pair;
  const { base, head, renames, isWhole } = context;
  const { group, kind, namespace, name, hooks, file } = (after ?? before) as Resource;
  const apps = [base, head].filter((app) => app !== undefined);
  const ignoring = await ignoringFor(pair, apps, context.ignore);
  while (isTurnOver()) await nextTurn();
  const isUnapplied = hooks.includes("Skip") && (before?.hooks.includes("Skip") ?? true);
  const wholeReason = isUnapplied ? "never-applied" : isWhole && "whole-application";
  const diff = diffObject(before && withoutRandom(before), after && withoutRandom(after), {
    whole: wholeReason ? { reason: wholeReason } : ignoring.whole,
    foldOf: (edit) => context.foldOf?.(edit) ?? noiseOf(edit, renames) ?? ignoring.foldOf(edit),
  });
  // Where a new hash gives a new name, the fate is the old copy's.
  const fate = !after || before?.id === after.id ? fateOf(before, context.fates) : undefined;
  return {
    group,
    kind,
    namespace,
    name,
    ...(fate && { fate }),
    ...(before && before.name !== name && { previousName: before.name }),
    ...(file && { file }),
    ...diff,
    folds: before && after?.marked ? [...diff.folds, { reason: "random" }] : diff.folds,
    effects: [...effectsOf(pair, fate), ...stalePodsOf(pair, context.pairs)],
    ...(isUnapplied && { versions: [] }),
  };
}

function fateOf(live: Resource | undefined, fates: ObjectFates | undefined): Fate | undefined {
  const found = live && fates?.get(live.id);
  if (!found || found.type === "applied") return undefined;
  return { type: found.type, certain: found.certain, reason: reasonFor(found.cause) };
}

/** Flags restarts that only a checksum annotation causes, when no ConfigMap or Secret changes to explain them. */
function explainRestarts(changes: ResourceChange[]): ResourceChange[] {
  if (changes.some(({ kind }) => kind === "ConfigMap" || kind === "Secret")) return changes;
  const reworded = (effect: Effect): Effect => (effect.type === "restart" ? { type: "unexplained-restart" } : effect);
  return changes.map((change) => {
    const onlyChecksum = change.hunks.length === 0 && change.folds.every(({ reason }) => reason === "checksum");
    return onlyChecksum ? { ...change, effects: change.effects.map(reworded) } : change;
  });
}
