import { MAX_SCHEMA_MS } from "../../../support/limits.ts";
import { withinTime } from "../../../system/time-limit.ts";
import type { Validation } from "../field.ts";
import type { Problem } from "../problem.ts";

/**
 * The problems that a check by a CRD's schema finds. A schema can ask for any amount of work, by its rules, its patterns
 * or defaults within defaults, so the check may be cut short, with a warning.
 */
export function validateInTime(release: number, check: (validation: Validation) => void): Problem[] {
  const validation: Validation = { release, problems: [] };
  const finished = withinTime(MAX_SCHEMA_MS, () => {
    check(validation);
    return validation.problems;
  });
  const requirement = `was not fully checked, as its schema takes over wetdiff's limit of ${MAX_SCHEMA_MS} ms`;
  return finished ?? [...validation.problems, { path: [], requirement, about: "key", refused: false }];
}
