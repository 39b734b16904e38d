import { CORE_SCHEMA, loadAll, mergeTag, YAMLException } from "js-yaml";
import type * as z from "zod/mini";
import { toDotPath } from "zod/v4/core";
import { type Location, UsageError } from "../support/errors.ts";
import { type FieldPath, isObject, valueAt } from "../support/json.ts";
import { MAX_CONFIG_ALIASES, MAX_CONFIG_VALUES } from "../support/limits.ts";
import { lookAlikeIn } from "../support/look-alikes.ts";
import { docsUrl } from "../support/project.ts";
import { Config } from "./schema.ts";

export const DEFAULT_CONFIG_PATH = ".wetdiff.yaml";
const MAX_PROBLEMS = 5;

export class ConfigError extends UsageError {
  readonly location: Location;

  constructor(location: Location, problem: string) {
    super(`${location.file}:${location.line}: ${problem}. The keys are described at ${docsUrl("config.md")}`);
    this.location = location;
  }
}

/** The config is YAML 1.2, not Kubernetes' dialect, so that a rule can be `off` without quotes. */
export async function parseConfig(text: string, file: string): Promise<Config> {
  const [value = {}, ...others] = readDocuments(text, file);
  if (others.length > 0) throw new ConfigError({ file, line: 1 }, "it holds several documents: join them into one");
  if (isTooLarge(value))
    throw new ConfigError(
      { file, line: 1 },
      `with its aliases expanded, it passes the limit of ${MAX_CONFIG_VALUES} values`,
    );
  const first = Config.safeParse(value);
  const result = first.success ? first : Config.safeParse(dropEmptyKeys(value, first.error.issues));
  const errorAt = async (path: readonly PropertyKey[], problem: string): Promise<ConfigError> =>
    new ConfigError({ file, line: (await import("./lines.ts")).configLineOf(text, path) }, problem);
  if (result.success) {
    const names = result.data.instances?.map(({ name }) => name) ?? [];
    const repeat = names.findIndex((name, index) => names.indexOf(name) !== index);
    if (repeat < 0) return result.data;
    throw await errorAt(["instances", repeat, "name"], `two instances are called "${names[repeat]}": rename one`);
  }

  const { default: english } = await import("zod/v4/locales/en.js");
  const { issues } = Config.safeParse(value, { error: english().localeError }).error ?? result.error;
  const problems = issues.slice(0, MAX_PROBLEMS).map((issue) => describe(issue, value));
  throw await errorAt(issues[0] ? pathOf(issues[0]) : [], problems.join("; "));
}

function readDocuments(text: string, file: string): unknown[] {
  try {
    const options = { schema: CORE_SCHEMA.withTags(mergeTag), maxAliases: MAX_CONFIG_ALIASES };
    return loadAll(text, options).filter((document) => document !== null);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new ConfigError(
      { file, line: (error.mark?.line ?? 0) + 1 },
      `it is not valid YAML: ${error.reason}${lookAlikeIn(text)}`,
    );
  }
}

/** Drops keys that are null because all their entries are commented out. Nulls that the schema allows stay. */
function dropEmptyKeys(value: unknown, issues: readonly z.core.$ZodIssue[]): unknown {
  for (const issue of issues) {
    const holdsEntries = issue.code === "invalid_type" && ["array", "object", "record"].includes(issue.expected);
    const [parent, key] = [valueAt(value, ...(issue.path.slice(0, -1) as FieldPath)), String(issue.path.at(-1))];
    if ((holdsEntries || issue.path.length === 1) && isObject(parent) && parent[key] === null)
      Reflect.deleteProperty(parent, key);
  }
  return value;
}

/** Counts each value again for every alias of it, and stops at the limit: aliases can nest, and even loop. */
function isTooLarge(value: unknown): boolean {
  const found = [value];
  for (const item of found) {
    if (typeof item === "object" && item !== null) for (const child of Object.values(item)) found.push(child);
    if (found.length > MAX_CONFIG_VALUES) return true;
  }
  return false;
}

function pathOf(issue: z.core.$ZodIssue): PropertyKey[] {
  return [...issue.path, ...(issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])];
}

function describe(issue: z.core.$ZodIssue, given: unknown): string {
  const place = issue.path.length > 0 ? `${toDotPath(issue.path)}: ` : "";
  const wantsQuotes =
    issue.code === "invalid_type" &&
    issue.expected === "string" &&
    ["number", "boolean"].includes(typeof valueAt(given, ...(issue.path as FieldPath)));
  return `${place}${issue.message}${wantsQuotes ? " (put it in quotes)" : ""}`;
}
