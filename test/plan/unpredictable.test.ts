import { expect, test } from "vitest";
import { matchesArgoGlob } from "../../src/argocd/glob.ts";
import { matchesArgoDoublestar } from "../../src/argocd/path-glob.ts";
import { executeTemplate, RawJson } from "../../src/gotemplate/index.ts";
import { parseYaml } from "../../src/kubernetes/yaml/index.ts";
import { NotEvaluatedError, RefusedError } from "../../src/support/errors.ts";
import { REPO_URL } from "../support/repository.ts";
import { application, review, stream } from "../support/review.ts";
import { valueFile } from "./support.ts";

// The expected values are those of gobwas/glob v0.2.3, doublestar v4.10.0, sigs.k8s.io/yaml v1.6.0, sprig v3.3.0 and Go.

test.each([
  ["*.{yaml,yml}", "café.yml", true],
  ["{*.yaml,*.yml}", "a/b.yml", true],
  ["{config.yaml,env-use2/*}", "env-use2/a.yaml", true],
  ["team-{a,b}-*", "team-c-web", false],
])("the everyday glob %s is evaluated", (pattern, text, matches) => {
  expect(matchesArgoGlob(pattern, text)).toBe(matches);
});

test.each([
  ["a{,}", "a"],
  ["{/*,/}", "/abab"],
  ["?b", "éb"],
  ["{*,b}*a", "a"],
])("gobwas does not match %s with %s, so we do not say that it does", (pattern, text) => {
  expect(() => matchesArgoGlob(pattern, text)).toThrow(NotEvaluatedError);
});

test("doublestar's odd patterns are not evaluated, and its usual ones are", () => {
  for (const pattern of ["a***", "{**,?}b", "b*{,}"])
    expect(() => matchesArgoDoublestar(pattern, "b")).toThrow(NotEvaluatedError);
  expect(matchesArgoDoublestar("apps/**/{*.yaml,*.json}", "apps/a/b.json")).toBe(true);
});

test.each([
  ['a: "b\u2028c"', { a: "b\u2028c" }],
  ["# pasted\u2028\na: 1", { a: 1 }],
  ["[1] junk", [1]],
  ["  - a\n- b", ["a"]],
  ['"a"\nb: 1', "a"],
])("the YAML %j is read as Go reads it", (text, value) => {
  expect(parseYaml(text)).toEqual(value);
});

test.each([
  ["a: !! b", RefusedError],
  ["{a: 1} @", RefusedError],
  ["a: !a[0] b", NotEvaluatedError],
  ["a: b\u2028c: d", NotEvaluatedError],
])("the YAML %j gives no value", (text, fault) => {
  expect(() => parseYaml(text)).toThrow(fault);
});

test.each([
  ['{{ printf "%.1x %#x" 1.03125 1.0 }}', "0x1.0p+00 0x1.0000p+00"],
  ['{{ semver "1.2.3" | deepCopy }}', "0.0.0"],
  ["{{ .raw }} {{ toJson .raw }}", '{[34 101 117 34]} "eu"'],
])("the template %s prints as in Go", (text, printed) => {
  expect(executeTemplate(text, { raw: new RawJson("eu") })).toBe(printed);
});

const web = { "argocd/web.yaml": stream(application("web")), "apps/web/all.yaml": valueFile("1") };

function setWith(generator: object, fields: object = {}) {
  const { metadata, spec } = application("{{ .name }}", { path: "apps/web" });
  const template = { metadata: { name: metadata.name }, spec };
  return {
    "argocd/set.yaml": stream({
      apiVersion: "argoproj.io/v1alpha1",
      kind: "ApplicationSet",
      metadata: { name: "set", namespace: "argocd" },
      spec: { goTemplate: true, generators: [generator], template, ...fields },
    }),
  };
}

const list = { list: { elements: [{ name: "shop" }] } };
const previews = { applicationSet: "set", generator: "pullRequest", items: [{ number: 1, branch: "исправление" }] };

test.each([
  [
    "a manifest that hides a line in a comment",
    { "apps/web/all.yaml": `# note\u2028extra: 1\n${valueFile("1")}` },
    /all\.yaml: .*U\+2028/,
  ],
  [
    "a glob with an empty alternative",
    { "argocd/web.yaml": stream(application("web", { source: { directory: { include: "all{,-extra}.yaml" } } })) },
    /the glob all\{,-extra\}/,
  ],
  [
    "a templatePatch with a field in the wrong case",
    setWith(list, { templatePatch: `spec: { source: { repoUrl: "${REPO_URL}" } }` }),
    /Spell it repoURL/,
  ],
  [
    "a templatePatch that orders a list",
    setWith(list, { templatePatch: "metadata: { $setElementOrder/finalizers: [a] }" }),
    /\$setElementOrder/,
  ],
  ["a branch in another script", setWith({ pullRequest: { github: { owner: "a", repo: "b" } } }), /branch_slug/],
])("%s fails closed", async (_, head, message) => {
  const { plan } = await review(web, head, { generators: [previews] });
  expect(plan.verdict).toBe("incomplete");
  expect(plan.findings.find(({ blocking }) => blocking).message).toMatch(message);
});

test.each([
  ["3.0", false],
  ["3.1", true],
])("whether Argo CD %s sees automated.enabled: %s", async (argocdVersion, isSeen) => {
  const spec = { syncPolicy: { automated: { prune: true, enabled: false } } };
  const { app } = await review(web, { "argocd/web.yaml": stream(application("web", { spec })) }, { argocdVersion });
  expect(app("web").specDiff !== undefined).toBe(isSeen);
});
