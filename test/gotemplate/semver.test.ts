import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compareVersions, parseConstraint, parseVersion, satisfies } from "../../src/gotemplate/semver.ts";

const numbers = fc.tuple(fc.nat(3), fc.nat(3), fc.nat(3));
const admits = (range, version) => satisfies(parseVersion(version), parseConstraint(range));

test("versions sort as in the example of the SemVer specification", () => {
  const labels = ["-alpha", "-alpha.1", "-alpha.beta", "-beta", "-beta.2", "-beta.11", "-rc.1", ""];
  const versions = labels.map((label) => parseVersion(`1.0.0${label}`));
  expect(versions.toReversed().sort(compareVersions)).toEqual(versions);
});

test("each shorthand admits the same versions as the range that it stands for", () => {
  const property = fc.property(numbers, numbers, ([major, minor, patch], candidate) => {
    const [bound, version] = [`${major + 1}.${minor}.${patch}`, candidate.join(".")];
    for (const [shorthand, range] of [
      [`^${bound}`, `>=${bound}, <${major + 2}.0.0`],
      [`~${bound}`, `>=${bound} <${major + 1}.${minor + 1}.0`],
      [`${major}.x`, `>=${major}.0.0, <${major + 1}.0.0`],
      [`${bound} - 3.1`, `>=${bound}, <3.2.0`],
      [`!=${bound}`, `<${bound} || >${bound}`],
    ]) {
      expect(admits(shorthand, version), `${shorthand} against ${version}`).toBe(admits(range, version));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("any text is no range, or one that admits a prerelease only if it names one", () => {
  const text = fc.string({ unit: fc.constantFrom(..."0112..xv*-+ ,|<>=^~!a") });
  const property = fc.property(text, (range) => {
    const constraint = parseConstraint(range);
    if (constraint && satisfies(parseVersion("1.1.0-a"), constraint)) expect(range).toMatch(/-\S/);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
