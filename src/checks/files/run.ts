import type { Finding } from "../../model/finding.ts";
import type { FileChange } from "../rule.ts";
import { RULES } from "../rules/index.ts";

/** Runs the rules that look at files. They stand apart from the instances, since a file that none reads touches none. */
export async function runFileChecks(change: FileChange): Promise<Finding[]> {
  const found = await Promise.all(Object.values(RULES).map(async (rule) => (await rule.compareFiles?.(change)) ?? []));
  return found.flat().map((observation) => ({ ...observation, new: true, blocking: false }));
}
