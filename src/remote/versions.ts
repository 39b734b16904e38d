// Mirrors Argo CD v3.5.1: util/versions/tags.go.

import { compareVersions, parseConstraint, parseVersion, satisfies, type Version } from "../gotemplate/semver.ts";

/** To Argo CD anything that reads as a version, even `1.2`, is a pin and not a range. */
export function isRange(revision: string): boolean {
  return parseVersion(revision) === undefined && parseConstraint(revision) !== undefined;
}

/** The highest candidate that satisfies a Masterminds constraint, as it is spelt. Of equal ones, the first. */
export function highestMatch(range: string, candidates: Iterable<string>): string | undefined {
  const constraint = parseConstraint(range);
  if (!constraint) return undefined;
  let highest: Version | undefined;
  for (const candidate of candidates) {
    const version = parseVersion(candidate);
    if (!version || !satisfies(version, constraint)) continue;
    if (!highest || compareVersions(version, highest) > 0) highest = version;
  }
  return highest?.original;
}
