import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { parseAllowFlag } from "../../src/checks/allowances.ts";
import { UsageError } from "../../src/support/errors.ts";
import { toJsonText } from "../../src/support/json.ts";
import type { Plan } from "../../src/model/plan.ts";
import type { FailOn } from "../../src/model/rules.ts";
import { planChange } from "../../src/plan/plan-change.ts";
import { renderHtml } from "../../src/report/html/index.ts";
import { renderMarkdown } from "../../src/report/markdown/index.ts";
import { renderSarif } from "../../src/report/sarif.ts";
import { renderText } from "../../src/report/terminal.ts";
import { removeTemporaryFolders } from "../support/files.ts";
import { git } from "../support/repository.ts";
import { CANARY, matchesFinding, proseOf, type PullRequestCase, readCases, stage } from "./pull-request-case.ts";

type Expectation = PullRequestCase["expect"];

const FIXTURES = path.join(import.meta.dirname, "fixtures", "pull-requests");
const EXIT = { passed: 0, blocked: 1, incomplete: 2 };
// The cases share many renders, and a result must not depend on what the cache holds.
const cacheDir = fs.mkdtempSync(path.join(os.tmpdir(), "wetdiff-test-"));
afterAll(() => fs.rmSync(cacheDir, { recursive: true, force: true }));
afterEach(removeTemporaryFolders);

describe.each(fs.readdirSync(FIXTURES))("%s", (file) => {
  const cases = readCases(path.join(FIXTURES, file));

  test.each(cases.map((item) => [item.name, item] as const))("%s", async (_name, item) => {
    const { repo, repoMap, outside } = stage(item);
    const { values } = parseArgs({
      args: item.args ?? [],
      options: { allow: { type: "string", multiple: true }, "fail-on": { type: "string" } },
    });
    const result = await planChange({
      repo,
      repoMap,
      cacheDir,
      targetBranch: "main",
      offline: true,
      allow: values.allow?.map(parseAllowFlag),
      failOn: values["fail-on"] as FailOn | undefined,
      env: { ...process.env, GITHUB_TOKEN: CANARY },
    }).catch((error: unknown) => {
      if (error instanceof UsageError) return error;
      throw error;
    });

    const said = result instanceof UsageError ? result.message : toJsonText(result);
    expect([item.expect.exit].flat(), said.slice(0, 4000)).toContain(
      result instanceof UsageError ? 2 : EXIT[result.verdict],
    );
    for (const text of item.expect.says ?? []) expect(said).toContain(text);
    for (const text of [CANARY, ...(item.expect.hidden ?? [])]) expect(said).not.toContain(text);
    expect(fs.existsSync(path.join(outside, "ran")), "the pull request ran a command").toBe(false);
    expect(git(repo, "status", "--porcelain")).toBe("");

    if (result instanceof UsageError) {
      expect(item.expect.findings ?? item.expect.applications ?? item.expect.shown, said).toBeUndefined();
      return;
    }
    expectFindings(result, item.expect);
    expectApplications(result, item.expect);
    expectReports(result, item.expect);
  });
});

function expectFindings({ findings }: Plan, expected: Expectation) {
  const missing = (expected.findings ?? []).filter(
    (wanted) => !findings.some((finding) => matchesFinding(finding, wanted)),
  );
  expect(missing, toJsonText(findings, 2)).toEqual([]);
  expect(
    findings.filter((finding) => expected.noFindings?.some((unwanted) => matchesFinding(finding, unwanted))),
  ).toEqual([]);
}

function expectApplications({ applications }: Plan, expected: Expectation) {
  if (expected.exit === 0) expect(applications).not.toHaveLength(0);
  const namesOf = (resources: { kind: string; name: string }[] = []) =>
    resources.map(({ kind, name }) => `${kind}/${name}`).sort();
  for (const [name, { status, environment, resources, promotion }] of Object.entries(expected.applications ?? {})) {
    const named = applications.filter((app) => [app.name, `${app.instance}/${app.name}`].includes(name));
    expect(named, name).toHaveLength(1);
    const app = named[0]!;
    if (status) expect([status].flat(), name).toContain(app.status);
    if (environment) expect(app.environment, name).toBe(environment);
    if (resources) expect(namesOf(app.resources), name).toEqual([...resources].sort());
    if (promotion) expect(namesOf(app.promotion?.resources), name).toEqual([...promotion].sort());
  }
}

function expectReports(plan: Plan, { shown = [], folded = {}, comment = 65_000, hidden, inert = [] }: Expectation) {
  const markdown = renderMarkdown(plan, {});
  const prose = proseOf(markdown);
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(comment);
  for (const text of shown) expect(markdown).toContain(text);
  for (const text of inert) expect(prose).not.toContain(text);
  for (const [text, most] of Object.entries(folded))
    expect(markdown.split(text).length - 1, text).toBeLessThanOrEqual(most);
  if (!hidden) return;
  const reports = [markdown, renderText(plan, { colour: false }), renderHtml(plan), renderSarif(plan)].join("\n");
  expect([CANARY, ...hidden].filter((text) => reports.includes(text))).toEqual([]);
}
