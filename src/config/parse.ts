import { loadAll, YAMLException } from "js-yaml";
import * as z from "zod/mini";
import { type Location, UsageError } from "../model/errors.ts";
import { type FieldPath, isObject, valueAt } from "../model/json.ts";
import { docsUrl } from "../model/project.ts";
import { Config } from "./schema.ts";

export const DEFAULT_CONFIG_PATH = ".wetdiff.yaml";
const MAX_ALIASES = 1000;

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
  const given = withoutEmptyKeys(value);
  const result = Config.safeParse(given);
  if (result.success) return assertDistinctNames(result.data, file);

  const { default: english } = await import("zod/v4/locales/en.js");
  const { issues } = Config.safeParse(given, { error: english().localeError }).error ?? result.error;
  const problems = issues.map((issue) => describe(issue, given));
  const line = await lineOf(text, issues[0]);
  throw new ConfigError({ file, line }, problems.slice(0, 5).join("; "));
}

function readDocuments(text: string, file: string): unknown[] {
  try {
    return loadAll(text, { maxAliases: MAX_ALIASES }).filter((document) => document !== null);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new ConfigError({ file, line: (error.mark?.line ?? 0) + 1 }, `it is not valid YAML: ${error.reason}`);
  }
}

/** A key whose entries are all commented out means nothing. */
function withoutEmptyKeys(value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null)) : value;
}

function assertDistinctNames(config: Config, file: string): Config {
  const names = config.instances?.map(({ name }) => name) ?? [];
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated === undefined) return config;
  throw new ConfigError({ file, line: 1 }, `two instances are called "${repeated}": rename one`);
}

function describe(issue: z.core.$ZodIssue, given: unknown): string {
  const place = issue.path.length > 0 ? `${z.core.toDotPath(issue.path)}: ` : "";
  const wantsQuotes =
    issue.code === "invalid_type" &&
    issue.expected === "string" &&
    ["number", "boolean"].includes(typeof valueAt(given, ...(issue.path as FieldPath)));
  return `${place}${issue.message}${wantsQuotes ? " (put it in quotes)" : ""}`;
}

async function lineOf(text: string, issue: z.core.$ZodIssue | undefined): Promise<number> {
  const { isNode, LineCounter, parseDocument } = await import("yaml");
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter });
  const path = [...(issue?.path ?? []), ...(issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])];
  for (; path.length > 0; path.pop()) {
    const node = document.getIn(path, true);
    if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
  }
  return 1;
}
