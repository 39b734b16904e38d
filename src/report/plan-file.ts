import type { $ZodIssue, ParseContextInternal } from "zod/v4/core";
import { Plan } from "../model/plan.ts";
import { UsageError } from "../support/errors.ts";
import { valueAt } from "../support/json.ts";

const REMEDY = "Give a file that this version of `wetdiff diff --format json` wrote.";
/** Every issue of a few megabytes of wrong items would fill the heap. */
const FIRST_ISSUE_ONLY: ParseContextInternal<$ZodIssue> = { abortEarly: true };

/** Reads a stored plan. It may come from a fork, so unknown fields are dropped and errors quote none of its values. */
export function parsePlan(text: string, fileName: string): Plan {
  const value = parseJson(text, fileName);
  const version = valueAt(value, "schemaVersion");
  if (typeof version === "number" && version !== 1) {
    throw new UsageError(`${fileName} is a plan of format ${version}, and this wetdiff reads format 1. ${REMEDY}`);
  }
  const result = Plan.safeParse(value, FIRST_ISSUE_ONLY);
  if (result.success) return result.data;
  const field = result.error.issues[0]?.path.join(".") || "its top level";
  throw new UsageError(`${fileName} is not a plan: ${field} is missing or wrong. ${REMEDY}`);
}

function parseJson(text: string, fileName: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch (cause) {
    throw new UsageError(`${fileName} is not JSON, or is cut short. ${REMEDY}`, { cause });
  }
}
