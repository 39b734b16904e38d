// Versions and version ranges in the dialect of Masterminds/semver 3.4, which sprig, Helm and Argo CD all use.
// Mirrors Masterminds/semver v3.4.0: version.go, constraints.go.

export interface Version {
  readonly major: bigint;
  readonly minor: bigint;
  readonly patch: bigint;
  readonly prerelease: string;
  readonly metadata: string;
  readonly original: string;
}

/** Alternatives, each a list of terms that must all hold. */
export type Constraint = readonly (readonly Term[])[];

interface Term {
  readonly operator: string;
  readonly bound: Version;
  /** How many of the three numbers were written, before any wildcard. */
  readonly given: number;
}

const MAX_NUMBER = 2n ** 64n - 1n;
const LABEL = String.raw`[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*`;
const VERSION = new RegExp(String.raw`^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-(${LABEL}))?(?:\+(${LABEL}))?$`);
const TERM = new RegExp(
  String.raw`\s*(?:(!=|>=|=>|<=|=<|~>|[=><~^])\s*)?v?([\dxX*]+(?:\.[\dxX*]+){0,2})(-${LABEL})?(?:\+${LABEL})?\s*`,
  "y",
);

/** Lenient, as Masterminds is: `v1.2` is 1.2.0, and the numbers may have leading zeros. */
export function parseVersion(text: string): Version | undefined {
  const match = VERSION.exec(text);
  if (!match) return undefined;
  const [major = 0n, minor = 0n, patch = 0n] = match.slice(1, 4).map((digits) => BigInt(digits ?? 0));
  const [prerelease = "", metadata = ""] = match.slice(4);
  if ([major, minor, patch].some((number) => number > MAX_NUMBER)) return undefined;
  if (prerelease.split(".").some((identifier) => /^0\d+$/.test(identifier))) return undefined;
  return { major, minor, patch, prerelease, metadata, original: text };
}

export function formatVersion({ major, minor, patch, prerelease, metadata }: Version): string {
  return `${major}.${minor}.${patch}${prerelease && `-${prerelease}`}${metadata && `+${metadata}`}`;
}

/** -1, 0 or 1, by SemVer's precedence. */
export function compareVersions(a: Version, b: Version): number {
  return compareNumbers(a, b, 3) || comparePrereleases(a.prerelease, b.prerelease);
}

export function parseConstraint(text: string): Constraint | undefined {
  const alternatives = text.split("||").map(parseTerms);
  return alternatives.every((terms) => terms !== undefined) ? alternatives : undefined;
}

/** A prerelease satisfies only an alternative that names a prerelease itself. */
export function satisfies(version: Version, constraint: Constraint): boolean {
  return constraint.some(
    (terms) =>
      (!version.prerelease || terms.some((term) => term.bound.prerelease)) &&
      terms.every((term) => holds(term, version)),
  );
}

function parseTerms(text: string): Term[] | undefined {
  const terms: Term[] = [];
  for (let at = 0, endsRange = false; ;) {
    TERM.lastIndex = at;
    const match = TERM.exec(text);
    if (!match) return undefined;
    at = TERM.lastIndex;
    const [whole, written = "", numbers = "", prerelease = ""] = match;
    const spaced = /\s$/.test(whole);
    const startsRange: boolean = spaced && /^-\s/.test(text.slice(at, at + 2));
    if ((startsRange || endsRange) && (written || startsRange === endsRange)) return undefined;

    const parts = numbers.split(".");
    const wildcard = parts.findIndex((part) => /^[xX*]$/.test(part));
    const given = wildcard < 0 ? parts.length : wildcard;
    const bound = parseVersion((parts.slice(0, given).join(".") || "0") + prerelease);
    if (!bound) return undefined;
    terms.push({ operator: startsRange ? ">=" : endsRange ? "<=" : written, bound, given });

    if (at === text.length) return terms;
    if (startsRange || text[at] === ",") at++;
    else if (!spaced) return undefined;
    endsRange = startsRange;
  }
}

// A bare wildcard has the bound 0.0.0, and the library's operators treat it unevenly: `<=*` and `^*` admit very little.
function holds({ operator, bound, given }: Term, version: Version): boolean {
  const order = compareVersions(version, bound);
  const agrees = (count: number): boolean => compareNumbers(version, bound, count) === 0;
  switch (operator) {
    case ">=":
    case "=>":
      return order >= 0;
    case "<":
      return order < 0;
    case ">":
      return given === 1 || given === 2 ? compareNumbers(version, bound, given) > 0 : order > 0;
    case "<=":
    case "=<":
      return given === 3 ? order <= 0 : compareNumbers(version, bound, given || 2) <= 0;
    case "!=":
      if (given === 1) return !agrees(1);
      return given === 2 ? !agrees(2) || version.prerelease !== bound.prerelease : order !== 0;
    case "^":
      return order >= 0 && agrees(bound.major || given === 1 ? 1 : bound.minor || given === 2 ? 2 : 3);
    case "~":
    case "~>":
      if (given === 3 && bound.major + bound.minor + bound.patch === 0n) return order >= 0;
      return order >= 0 && agrees(Math.min(given, 2));
    default:
      return given === 3 ? order === 0 : order >= 0 && agrees(given);
  }
}

function compareNumbers(a: Version, b: Version, count: number): number {
  const differing = (["major", "minor", "patch"] as const).slice(0, count).find((part) => a[part] !== b[part]);
  if (!differing) return 0;
  return a[differing] < b[differing] ? -1 : 1;
}

function comparePrereleases(a: string, b: string): number {
  if (a === b) return 0;
  if (!a || !b) return a ? -1 : 1;
  const [left, right] = [a.split("."), b.split(".")];
  const at = left.findIndex((identifier, index) => identifier !== right[index]);
  const [x, y] = [left[at], right[at]];
  if (x === undefined || y === undefined) return x === undefined ? -1 : 1;
  const [xNumeric, yNumeric] = [x, y].map((identifier) => /^\d+$/.test(identifier));
  if (xNumeric !== yNumeric) return xNumeric ? -1 : 1;
  return (xNumeric ? BigInt(x) < BigInt(y) : x < y) ? -1 : 1;
}
