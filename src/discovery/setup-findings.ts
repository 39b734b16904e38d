import type { InstancePair } from "../fleet/instance-pair.ts";
import { abandonedRoots, missingPartOf } from "../fleet/spec.ts";
import type { Finding } from "../model/finding.ts";
import type { Sides } from "../sides/sides.ts";
import type { OwnUrls } from "./own-url.ts";

// Findings about wetdiff's own set-up, which no rule over an instance can see.

interface Setup {
  readonly sides: Sides;
  readonly instances: readonly InstancePair[];
}

export function setupFinding(
  rule: Finding["rule"],
  severity: Finding["severity"],
  rest: Pick<Finding, "message" | "file" | "line" | "instance">,
): Finding {
  return { rule, severity, new: true, blocking: false, ...rest };
}

/** Configured roots that are on neither side, and rendered ones whose folder or values file the change deletes. */
export function rootFindings({ sides, instances }: Setup): Finding[] {
  const { base, head, configs } = sides;
  return instances.flatMap(({ name, specs }) => {
    const place = { instance: name, file: configs.path, line: 1 };
    const absent = specs.head.roots
      .filter((root) => !root.targetRevision && [base, head].every(({ snapshot }) => missingPartOf(root, snapshot)))
      .map(
        (root) =>
          `The root ${missingPartOf(root, head.snapshot)} of the instance ${name} does not exist. Correct it in ${configs.path}, or remove it.`,
      );
    const gone = abandonedRoots(specs, sides).map(
      (root) =>
        `${missingPartOf(root, head.snapshot)} is gone, so the Applications of that root are no longer checked. Whether they are deleted depends on how it was installed.`,
    );
    return [
      ...absent.map((message) => setupFinding("config", "warning", { message, ...place })),
      ...gone.map((message) => setupFinding("not-evaluated", "warning", { message, ...place })),
    ];
  });
}

/** A config that the change breaks, and a repository that no Application seems to name. */
export function configFindings({ configs }: Sides, { guess }: OwnUrls): Finding[] {
  const findings: Finding[] = [];
  if (guess && !guess.certain) {
    const remedy = `pass --repo-url ${guess.url}, or put it under repoUrls in ${configs.path}`;
    const message = `No Application names this repository, so no change to their sources is seen. If ${guess.url} is this repository, ${remedy}.`;
    findings.push(setupFinding("not-evaluated", "warning", { message, file: configs.path, line: 1 }));
  }
  if (configs.brokenAtHead) {
    const { message, location } = configs.brokenAtHead;
    findings.push(setupFinding("config", "error", { message, ...location }));
  }
  return findings;
}
