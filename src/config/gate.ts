import * as z from "zod/mini";
import { RULE_NAMES, SEVERITIES } from "../model/rules.ts";

const Level = z.enum([...SEVERITIES, "off"]);

/** The top-level keys that decide what blocks. */
export const gateKeys = {
  rules: z
    .optional(z.partialRecord(z.enum(RULE_NAMES), Level))
    .check(z.describe("Each rule's severity: `error`, `warning`, `notice` or `off`.")),
};
