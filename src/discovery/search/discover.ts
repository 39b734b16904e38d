import type { RootConfig } from "../../config/schema.ts";
import { type InstanceSpec, rootId, withDefaults } from "../spec.ts";
import type { WalkOptions } from "../walk.ts";
import type { Candidate, PassedOver } from "./candidate.ts";
import { findCandidates } from "./candidates.ts";
import { groupRoots } from "./group.ts";
import { nameInstances } from "./names.ts";
import { selectRoots } from "./select.ts";
import { commonest } from "./trial.ts";

export interface Discovery {
  readonly instances: readonly InstanceSpec[];
  readonly passedOver: readonly PassedOver[];
  /** For a discovered instance, its Applications' names: they pair it with the other side's when its roots move. */
  readonly applicationNames?: ReadonlyMap<InstanceSpec, readonly string[]>;
}

/** Finds the roots that nothing else renders, and sorts them into instances. `base` is what the change starts from. */
export async function discover(options: WalkOptions, base?: Discovery): Promise<Discovery> {
  const { snapshot, config } = options.side;
  const baseRoots = base?.instances.flatMap(({ name, roots }) => roots.map((root) => ({ name, root }))) ?? [];
  const before = new Map(baseRoots.map(({ name, root }) => [rootId(root), name]));
  const found = await findCandidates(options.side);

  // A root that the change breaks beyond recognition must be reported, not taken for deleted.
  const judged = new Set([...found.candidates.map(({ root }) => root.path), ...found.included]);
  const lost = baseRoots.map(({ root }) => root).filter((root) => !judged.has(root.path) && snapshot.entry(root.path));
  const kindOf = ({ path }: RootConfig): Candidate["kind"] =>
    snapshot.entry(path)?.kind === "file" ? "file" : "kustomization";
  const candidates = [
    ...found.candidates,
    ...new Map(lost.map((root) => [rootId(root), { kind: kindOf(root), root }])).values(),
  ];

  const { roots, passedOver } = await selectRoots(candidates, options, new Set(before.keys()));
  const groups = groupRoots(roots, base?.instances.length ? before : undefined);
  const names = nameInstances(groups);
  const entries = groups.map((trials, index) => {
    const namespace = commonest(trials.flatMap((trial) => trial.own.map(() => trial.namespace)));
    const spec = withDefaults({ name: names[index] ?? "", namespace, roots: trials.map(({ root }) => root) }, config);
    return [
      spec,
      trials.flatMap(({ applications, sets }) => [...applications, ...sets].map(({ name }) => name)),
    ] as const;
  });
  return {
    instances: entries.map(([spec]) => spec).sort((a, b) => (a.name < b.name ? -1 : 1)),
    passedOver: [...found.passedOver, ...passedOver].sort((a, b) => (a.path < b.path ? -1 : 1)),
    applicationNames: new Map(entries),
  };
}
