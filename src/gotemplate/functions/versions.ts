import { fail } from "../errors.ts";
import { compareVersions, formatVersion, parseConstraint, parseVersion, satisfies, type Version } from "../semver.ts";
import { fn, type Functions } from "../signature.ts";
import { Int, type Methods, Struct, type TemplateFunction, type Value } from "../values.ts";

// Mirrors sprig v3.3.0: semver.go.
// Mirrors Masterminds/semver v3.4.0: version.go.

export function versionFunctions(): Functions {
  return {
    semver: fn(["string"], (text) => new VersionValue(versionOf(text), "ptr")),
    semverCompare: fn(["string", "string"], (range, text) => {
      const constraint = parseConstraint(range) ?? fail(`improper constraint: ${range}`);
      return satisfies(versionOf(text), constraint);
    }),
  };
}

function versionOf(text: string): Version {
  return parseVersion(text) ?? fail("invalid semantic version");
}

class VersionValue extends Struct {
  readonly type: string;
  readonly kind: "ptr" | "struct";
  readonly version: Version;

  constructor(version: Version, kind: "ptr" | "struct") {
    super();
    this.type = kind === "ptr" ? "*semver.Version" : "semver.Version";
    this.kind = kind;
    this.version = version;
  }

  toString(): string {
    return formatVersion(this.version);
  }

  toData(): Value {
    return this.toString();
  }

  /** All its fields are unexported, so none is copied. */
  override copy(): Struct {
    return new VersionValue({ ...versionOf("0.0.0"), original: "" }, this.kind);
  }

  override methods(): Methods {
    const { version } = this;
    const { major, minor, patch, prerelease, metadata, original } = version;
    const comparing = (result: (order: number) => Value): TemplateFunction =>
      fn(["*semver.Version"], (other) => result(compareVersions(version, (other as VersionValue).version)));
    const edited = (changes: Partial<Version>): Value => {
      const text = (original.startsWith("v") ? "v" : "") + formatVersion({ ...version, ...changes });
      return new VersionValue(versionOf(text), "struct");
    };
    const released = { prerelease: "", metadata: "" };
    return {
      Major: fn([], () => new Int(major, "uint64")),
      Minor: fn([], () => new Int(minor, "uint64")),
      Patch: fn([], () => new Int(patch, "uint64")),
      Prerelease: fn([], () => prerelease),
      Metadata: fn([], () => metadata),
      Original: fn([], () => original),
      String: fn([], () => this.toString()),
      Compare: comparing((order) => new Int(order)),
      Equal: comparing((order) => order === 0),
      LessThan: comparing((order) => order < 0),
      LessThanEqual: comparing((order) => order <= 0),
      GreaterThan: comparing((order) => order > 0),
      GreaterThanEqual: comparing((order) => order >= 0),
      IncMajor: fn([], () => edited({ ...released, major: major + 1n, minor: 0n, patch: 0n })),
      IncMinor: fn([], () => edited({ ...released, minor: minor + 1n, patch: 0n })),
      IncPatch: fn([], () => edited({ ...released, patch: prerelease ? patch : patch + 1n })),
      SetPrerelease: fn(["string"], (text) => edited({ prerelease: text })),
      SetMetadata: fn(["string"], (text) => edited({ metadata: text })),
    };
  }
}
