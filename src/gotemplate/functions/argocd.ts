import { fail } from "../errors.ts";
import { formatYaml } from "../format/yaml.ts";
import { spend } from "../limits.ts";
import { fn, type Functions, type Runtime } from "../signature.ts";
import { Int, isDict, typeOf, type Value } from "../values.ts";
import { toLower } from "./case.ts";
import { trimWhere } from "./strings.ts";

// Mirrors Argo CD v3.5.1: applicationset/utils/template_functions.go, applicationset/utils/utils.go.
// Mirrors gosimple/slug v1.15.0: slug.go.

export interface SlugOptions {
  /** 50 by default; 0 is no limit to a smart cut. */
  readonly maxLength?: number;
  /** Cuts at the last `-` that fits, as by default, rather than inside a word. */
  readonly smart?: boolean;
}

/** What Argo CD adds to sprig. */
export function argocdFunctions(): Functions {
  return {
    normalize: fn(["string"], normalize),
    slugify: fn(["...any"], slugifyArguments),
    toYaml: fn(["any"], formatYaml),
    fromYaml: fn(["string"], (text, runtime) => {
      const value = readYaml(text, runtime) ?? {};
      return isDict(value) ? value : fail(`cannot unmarshal ${typeOf(value)} into a map`);
    }),
    fromYamlArray: fn(["string"], (text, runtime) => {
      const value = readYaml(text, runtime) ?? [];
      return Array.isArray(value) ? value : fail(`cannot unmarshal ${typeOf(value)} into a list`);
    }),
  };
}

/** A DNS name made from any text, as for `nameNormalized`. */
export function normalize(name: string): string {
  const replaced = toLower(name).replace(/[^-a-z0-9.]/gu, "-");
  return trimWhere(replaced.slice(0, 253), (character) => character === "-" || character === ".");
}

/** It normalises first, so `ö` becomes `-` and not `o`. */
export function slugify(name: string, { maxLength = 50, smart = true }: SlugOptions = {}): string {
  if (!smart && maxLength < 0) fail("slice bounds out of range");
  const cut = normalize(name).slice(0, smart ? undefined : maxLength);
  const slug = cut.replace(/[-.]+/g, "-").replace(/-$/, "");
  if (maxLength <= 0 || slug.length <= maxLength) return slug;
  const boundary = slug.lastIndexOf("-", maxLength);
  return slug.slice(0, boundary < 0 ? maxLength : boundary);
}

/** `slugify [maxLength [smart]] name` */
function slugifyArguments(args: readonly Value[]): string {
  const name = args.length ? args.at(-1) : "";
  const [maxLength = new Int(50), smart = true] = args.slice(0, -1);
  if (typeof name !== "string") fail(`the name is ${typeOf(name)}, not string`);
  if (!(maxLength instanceof Int) || maxLength.type !== "int") fail(`the length is ${typeOf(maxLength)}, not int`);
  if (typeof smart !== "boolean") fail(`the second argument is ${typeOf(smart)}, not bool`);
  return slugify(name, { maxLength: Number(maxLength.value), smart });
}

function readYaml(text: string, { parseYaml }: Runtime): Value {
  if (!parseYaml) throw new Error("fromYaml and fromYamlArray need the option parseYaml");
  let document: unknown;
  try {
    document = parseYaml(text);
  } catch (error) {
    // A fault that comes with a remedy is wetdiff's own limit, and no error that Argo CD would meet.
    if (error instanceof Error && "remedy" in error) throw error;
    fail(`error converting YAML to JSON: ${error instanceof Error ? error.message : String(error)}`);
  }
  return asJsonData(document);
}

/** A copy, since `set` may change it, in which every number is a float64. */
function asJsonData(value: unknown): Value {
  spend(1);
  if (typeof value === "bigint") return Number(value);
  if (typeof value !== "object" || value === null) return value as Value;
  if (Array.isArray(value)) return value.map(asJsonData);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, asJsonData(item)]));
}
