import { expect, test } from "vitest";
import { matchesGlob } from "../../src/argocd/glob.ts";
import { matchesDoublestar } from "../../src/argocd/path-glob.ts";
import { matchesNamespaceList } from "../../src/argocd/permissions.ts";
import { MAX_GLOB_DEPTH } from "../../src/support/limits.ts";
import { EDIT, PLAIN } from "../cli/support.ts";
import { plan } from "../plan/support.ts";
import { argoObject, expand, settingsOf, sourcesOf } from "../support/argocd.ts";
import { createPullRequest, REPO_URL } from "../support/repository.ts";
import { application, stream } from "../support/review.ts";
import { pastLimit } from "./support.ts";

const nested = (glob: string, depth = MAX_GLOB_DEPTH + 1) => "{".repeat(depth) + glob + "}".repeat(depth);
const BRACES = "100 levels of braces";

test.each([matchesGlob, matchesDoublestar])("a glob matches up to the limit, and is refused past it %#", (matches) => {
  expect(matches(nested("a", MAX_GLOB_DEPTH), "a")).toBe(true);
  for (const glob of [nested("a"), "{".repeat(100_000)]) expect(() => matches(glob, "a")).toThrow(BRACES);
});

test.each(["include", "exclude"])("a directory's %s past the limit is not taken to match nothing", async (key) => {
  const app = application("new", { path: "apps/web-staging", source: { directory: { [key]: nested("*.yaml") } } });
  expect(await plan(createPullRequest(PLAIN, { "argocd/new.yaml": stream(app) }))).toMatchObject({
    verdict: "incomplete",
    findings: [{ rule: "not-evaluated", application: "new", message: expect.stringContaining(BRACES) }],
  });
});

test("a git generator's glob past the limit does not empty its set", async () => {
  const generators = [{ git: { repoURL: REPO_URL, revision: "main", files: [{ path: nested("*.json") }] } }];
  const settings = settingsOf({ parameters: { "applicationsetcontroller.enable.new.git.file.globbing": "true" } });
  const { fault } = await expand("{{name}}", { generators }, { settings, sources: sourcesOf({ "a.json": "{}" }) });
  expect(fault).toEqual(pastLimit(BRACES));
});

test("a project's denial past the limit does not let the Application pass", async () => {
  const destinations = ["*", `!${nested("web-*")}`].map((namespace) => ({ server: "*", namespace }));
  const project = argoObject("AppProject", "default", { sourceRepos: ["*"], destinations });
  const repo = createPullRequest(PLAIN, { ...EDIT, "argocd/project.yaml": stream(project) });
  await expect(plan(repo)).rejects.toThrow(BRACES);
});

test("a namespace pattern that backtracks without end is refused, and a malformed one matches nothing", () => {
  expect(() => matchesNamespaceList(["/^(a+)+$/"], `${"a".repeat(62)}b`)).toThrow("limit of 1000 ms");
  expect(matchesNamespaceList(["/(/"], "a")).toBe(false);
});
