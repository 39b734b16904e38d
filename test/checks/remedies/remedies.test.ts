import { expect, test } from "vitest";
import { RULE_NAMES } from "../../../src/model/rules.ts";
import type { Files } from "../../support/files.ts";
import { planOf } from "../fleet.ts";
import { OTHER_REMEDIES } from "./others.ts";
import { SYNC_REMEDIES } from "./syncs.ts";
import { VALUE_REMEDIES } from "./values.ts";

const REMEDIES = [...SYNC_REMEDIES, ...OTHER_REMEDIES, ...VALUE_REMEDIES];
/** Their remedies are tested with the deletions that they prevent. */
const DELETIONS = ["application-deleted", "destructive-prune"];

const raisedBy = async (base: Files, head: Files) =>
  (await planOf(base, head)).findings.filter((finding) => finding.new && finding.severity !== "notice");

test("no rule is left out", () => {
  expect(new Set([...REMEDIES.map(({ rule }) => rule), ...DELETIONS])).toEqual(new Set(RULE_NAMES));
});

test.each(REMEDIES.map((remedy) => [remedy.rule, remedy.title, remedy] as const))(
  "%s: %s",
  async (rule, _title, { base, faulty, advice, fixed, leaves }) => {
    const messages = (await raisedBy(base, faulty))
      .filter((finding) => finding.rule === rule)
      .map(({ message }) => message);
    expect(messages).toEqual([expect.stringMatching(advice)]);

    let merged = base;
    for (const pullRequest of typeof fixed === "function" ? fixed(messages[0]!) : fixed) {
      const findings = await raisedBy(merged, pullRequest);
      expect(findings.filter(({ severity, message }) => severity === "error" || !leaves?.test(message))).toEqual([]);
      merged = { ...merged, ...pullRequest };
    }
  },
);
