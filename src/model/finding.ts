import * as z from "zod/mini";
import { RULE_NAMES, SEVERITIES } from "./rules.ts";

/** The one certain edit that resolves a finding: on its line, the text `from` at `column` (from 1) becomes `to`. */
export const Fix = z.object({ column: z.number(), from: z.string(), to: z.string() });
export type Fix = z.infer<typeof Fix>;

export const Finding = z.object({
  rule: z.enum(RULE_NAMES),
  severity: z.enum(SEVERITIES),
  /** Plain text that may hold users' text. It leaves out the Application's name, so that reports can merge equal ones. */
  message: z.string(),
  /** False when the base has it too. */
  new: z.boolean(),
  /** It decides the verdict, under this run's `--fail-on`. */
  blocking: z.boolean(),
  /** How it was accepted, if it was. */
  allowed: z.optional(z.string()),
  /** The narrowest `wetdiff-allow:` line that would accept it. */
  allowLine: z.optional(z.string()),
  /** Set when it arises only once the change is promoted to this branch. It never blocks. */
  promotion: z.optional(z.string()),
  /** Set for a parent with no result: globs of the paths that its Applications may read, and how grave a change there is. */
  hidesChildren: z.optional(z.object({ severity: z.enum(SEVERITIES), folders: z.array(z.string()) })),
  instance: z.optional(z.string()),
  application: z.optional(z.string()),
  /** The ApplicationSet that generates its Application. A `wetdiff-allow:` line may name that instead. */
  set: z.optional(z.string()),
  /** For a deleted Application, the parents that are deleted with it, the nearest first. Accepting one accepts this. */
  deletedWith: z.optional(z.array(z.string())),
  environment: z.optional(z.string()),
  /** The rendered object that it is about, and the path of the field in it. */
  object: z.optional(
    z.object({
      group: z.string(),
      kind: z.string(),
      namespace: z.string(),
      name: z.string(),
      field: z.array(z.union([z.string(), z.number()])),
    }),
  ),
  file: z.string(),
  line: z.number(),
  /** The address of the file that it is about, if that is in another repository. `file` is then the nearest one here. */
  url: z.optional(z.string()),
  fix: z.optional(Fix),
});
export type Finding = z.infer<typeof Finding>;

export const Verdict = z.enum(["passed", "blocked", "incomplete"]);
export type Verdict = z.infer<typeof Verdict>;
