import * as fc from "fast-check";
import { expect, test } from "vitest";
import { allowsFinding, allowancesIn, allowLineFor, parseAllowFlag } from "../../src/checks/allowances.ts";
import type { Finding } from "../../src/model/finding.ts";

const LINE = "wetdiff-allow: application-deleted shop";
const finding: Finding = {
  rule: "application-deleted",
  severity: "error",
  message: "",
  new: true,
  blocking: true,
  instance: "production",
  application: "shop",
  file: "a.yaml",
  line: 1,
};

test.each([
  LINE,
  `Retires it.\r\n\r\n${LINE}\r\n`,
  `- \`${LINE}\` as agreed`,
  `\`\`\`\n${LINE}\n\`\`\``,
  `> Is this safe?\n\n${LINE}`,
  `<!-- <details> -->\n${LINE}`,
  `<details><details></details></details>\n${LINE}`,
])("reads the line in %j", (description) => {
  expect(allowancesIn(description)).toEqual([{ rule: "application-deleted", glob: "shop" }]);
});

test.each([
  `> ${LINE}`,
  `> They wrote:\n${LINE}`,
  `<!--\n${LINE}\n-->`,
  `<!-- never closed\n${LINE}`,
  `<DETAILS open>\n\n${LINE}\n</DETAILS>`,
  `<details><details></details>\n${LINE}\n</details>`,
  `<details><!-- </details> -->\n${LINE}\n</details>`,
  `<blockquote>\n${LINE}\n</blockquote>`,
  `Do not write ${LINE}`,
  `- [ ] ${LINE}`,
  "wetdiff-allow: config *",
  "wetdiff-allow: no-such-rule *",
])("passes over %j", (description) => {
  expect(allowancesIn(description)).toEqual([]);
});

test.each([
  ["application-deleted", true],
  ["application-deleted:sh*", true],
  ["application-deleted:production/shop", true],
  ["application-deleted:*/shop", true],
  ["application-deleted:staging/shop", false],
  ["application-deleted:prod*", false],
  ["destructive-prune:shop", false],
])("--allow %s accepts production/shop: %s", (flag, expected) => {
  expect(allowsFinding(parseAllowFlag(flag), finding)).toBe(expected);
});

test.each(["application-delted", "config", "application-deleted:"])("refuses --allow %s", (flag) => {
  expect(() => parseAllowFlag(flag)).toThrow(`Cannot allow "${flag}"`);
});

test("the line to paste accepts its finding, whatever the name", () => {
  const names = fc.option(
    fc.string({ minLength: 1 }).filter((name) => !name.includes("/")),
    { nil: undefined },
  );
  fc.assert(
    fc.property(names, fc.string({ minLength: 1 }), fc.boolean(), (application, file, qualified) => {
      const named = { ...finding, application, file };
      return allowancesIn(allowLineFor(named, { qualified })).some((allowance) => allowsFinding(allowance, named));
    }),
    { seed: 1 },
  );
});
