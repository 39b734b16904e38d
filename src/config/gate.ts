import * as z from "zod/mini";
import { RULE_NAMES, SEVERITIES } from "../model/rules.ts";

function described<T extends z.ZodMiniType>(type: T, description: string): T {
  return type.check(z.describe(description));
}

/** The rules whose severity the config may change: all but the one that checks the config itself. */
const AdjustableRule = z.enum(RULE_NAMES.filter((name) => name !== "config"));
const Level = z.enum([...SEVERITIES, "off"]);
export type Level = z.infer<typeof Level>;

const scopeKeys = {
  environments: described(z.optional(z.array(z.string())), "Globs of environments. Default: all."),
  applications: described(
    z.optional(z.array(z.string())),
    "Globs of Application names, bare or as `instance/name`. Default: all.",
  ),
};

const ScopedLevel = z.strictObject({
  severity: described(Level, "`error`, `warning`, `notice` or `off`."),
  ...scopeKeys,
});

const GateLabel = z.strictObject({
  name: described(z.string(), "A label of the pull request."),
  effect: described(
    z.enum(["accepts", "required"]),
    "`accepts`: it accepts findings by itself. `required`: a `wetdiff-allow` line counts only beside it.",
  ),
  rules: described(z.optional(z.array(AdjustableRule)), "The rules that it is for. Default: all."),
  ...scopeKeys,
});
export type GateLabel = z.infer<typeof GateLabel>;

export const Validator = z.strictObject({
  name: described(z.string(), "What findings call it."),
  command: described(
    z.array(z.string()).check(z.minLength(1)),
    "The program and its arguments. A folder with one file for each object is appended.",
  ),
  format: described(
    z.optional(z.enum(["lines", "kubeconform", "conftest"])),
    "What it prints: a line for each problem, or that tool's JSON. Default: `lines`.",
  ),
  files: described(
    z.optional(z.array(z.string())),
    "Files and folders that it reads, such as policies. They are taken from the base.",
  ),
  env: described(z.optional(z.array(z.string())), "Names of further environment variables to pass on to it."),
  severity: described(z.optional(z.enum(SEVERITIES)), "The severity of its failures. Default: `error`."),
  needsNetwork: described(z.optional(z.boolean()), "Skip it under `--offline`."),
  ...scopeKeys,
});
export type Validator = z.infer<typeof Validator>;

/** The top-level keys that decide what blocks. All are read from the base. */
export const gateKeys = {
  rules: described(
    z.optional(
      z.partialRecord(
        AdjustableRule,
        z.union([Level, z.array(ScopedLevel)], "expected error, warning, notice, off, or a list of scoped severities"),
      ),
    ),
    "Each rule's severity: `error`, `warning`, `notice` or `off`; or a list of scoped ones, of which the first that matches wins.",
  ),
  labels: described(z.optional(z.array(GateLabel)), "Pull request labels that accept findings, or must approve that."),
  dataKinds: described(
    z.optional(z.array(z.string())),
    "Further kinds whose pruning blocks, as globs of `Kind` or `Kind.group`, such as `Cluster.postgresql.cnpg.io`.",
  ),
  validators: described(z.optional(z.array(Validator)), "Commands that judge the rendered objects."),
};
