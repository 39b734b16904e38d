import type { RootConfig } from "../config/schema.ts";
import { missingPartOf } from "../fleet/spec.ts";
import type { Finding } from "../model/finding.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Ends } from "../sides/sides.ts";
import { PACKAGE_FILE } from "../queries/inputs.ts";
import type { InstancePair } from "./pair-instances.ts";

/** A finding about the run's own set-up, which no rule over the fleet can see. */
export function runFinding(
  rule: Finding["rule"],
  severity: Finding["severity"],
  rest: Pick<Finding, "message" | "file" | "line" | "instance">,
): Finding {
  return { rule, severity, new: true, blocking: false, ...rest };
}

/** Roots that are on neither side, and rendered ones that the change takes out of sight. */
export function rootFindings(ends: Ends, pairs: readonly InstancePair[]): Finding[] {
  const { base, head, configs } = ends;
  return pairs.flatMap((pair) => {
    const place = { instance: pair.head.name, file: configs.path, line: 1 };
    const absent = pair.head.roots
      .filter((root) => !root.targetRevision && [base, head].every(({ snapshot }) => missingPartOf(root, snapshot)))
      .map(
        (root) =>
          `The root ${missingPartOf(root, head.snapshot)} of the instance ${pair.head.name} does not exist. Correct it in ${configs.path}, or remove it.`,
      );
    const gone = abandonedRoots(pair, ends).map(
      (root) =>
        `${missingPartOf(root, head.snapshot)} is gone, so the Applications of that root are no longer checked. Whether they are deleted depends on how it was installed.`,
    );
    return [
      ...absent.map((message) => runFinding("config", "warning", { message, ...place })),
      ...gone.map((message) => runFinding("not-evaluated", "warning", { message, ...place })),
    ];
  });
}

/** The rendered roots whose folder or values file goes, with no new root in their place. A plain file that goes is a deletion. */
export function abandonedRoots(pair: InstancePair, { base, head, edited }: Ends): RootConfig[] {
  if (edited) return [];
  const isOnlyIn = (root: RootConfig, holder: Snapshot, other: Snapshot): boolean =>
    missingPartOf(root, other) !== undefined && !missingPartOf(root, holder) && isRendered(root, holder);
  const isReplaced = pair.head.roots.some((root) => isOnlyIn(root, head.snapshot, base.snapshot));
  return isReplaced ? [] : pair.base.roots.filter((root) => isOnlyIn(root, base.snapshot, head.snapshot));
}

function isRendered({ path }: RootConfig, snapshot: Snapshot): boolean {
  const folder = snapshot.resolve(path)?.path;
  return folder !== undefined && snapshot.children(folder).some(({ name }) => PACKAGE_FILE.test(name));
}
