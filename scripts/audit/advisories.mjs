/**
 * The advisories of an `npm audit --json` report that concern a bundled package, a line for each.
 * `notices` is the bundle's THIRD-PARTY-NOTICES.txt, and `lock` the parsed package-lock.json.
 */
export function advisoriesInBundle(report, { notices, lock }) {
  if (!report.vulnerabilities) throw new Error(`npm audit gave no report: ${JSON.stringify(report)}`);
  return Object.values(report.vulnerabilities).flatMap(({ name, nodes, via }) => {
    const isBundled = nodes.some((folder) => notices.includes(`\n${name} ${lock.packages[folder].version} (`));
    // A string in `via` names a vulnerable dependency, which has an entry of its own.
    const advisories = isBundled ? via.filter((cause) => typeof cause !== "string") : [];
    return advisories.map(({ severity, title, url }) => `${name} (${severity}): ${title} ${url}`);
  });
}
