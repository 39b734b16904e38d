import { expect, test, vi } from "vitest";
import { parseConfig } from "../../src/config/parse.ts";
import { widenedAccess } from "../../src/diff/access.ts";
import { lineHunks } from "../../src/diff/lines.ts";
import * as limits from "../../src/support/limits.ts";
import { PLAIN } from "../cli/support.ts";
import { plan, valueFile } from "../plan/support.ts";
import { serve } from "../remote/support/http.ts";
import { applicationSpec, argoObject, expand, LOCAL } from "../support/argocd.ts";
import { createPullRequest } from "../support/repository.ts";
import { application, chart, configMap, secret, stream } from "../support/review.ts";
import { MIB, times } from "./support.ts";

// At their real sizes these two take seconds to reach.
vi.mock(import("../../src/support/limits.ts"), async (original) => ({
  ...(await original()),
  MAX_APPLICATIONS: 20,
  MAX_SET_OUTPUT: 2 ** 20,
}));

const listOf = (count: number) => [{ list: { elements: times(count, (index) => ({ name: `app-${index}` })) } }];
const setOf = (generators: object[], spec: object) => ({
  "argocd/set.yaml": stream(
    argoObject("ApplicationSet", "set", { generators, template: { metadata: { name: "{{name}}" }, spec } }),
  ),
});
const naming = (limit: string) => expect.objectContaining({ message: expect.stringContaining(limit) });

test("too many Applications in an instance do not pass", async () => {
  const head = setOf(listOf(limits.MAX_APPLICATIONS), applicationSpec("apps/web-staging"));
  const { verdict, findings } = await plan(createPullRequest(PLAIN, head));
  expect(verdict).not.toBe("passed");
  expect(findings).toContainEqual(naming("limit of 20 Applications"));
});

test("clusters whose Applications keep adding clusters do not pass", async () => {
  const stringData = { name: "{{ .Release.Name }}-x", server: "https://{{ .Release.Name }}.example.com" };
  const labels = { "argocd.argoproj.io/secret-type": "cluster" };
  const spec = applicationSpec("spawn", { destination: { server: LOCAL, namespace: "argocd" } });
  const head = {
    ...setOf([{ clusters: {} }], spec),
    ...chart("spawn", { "cluster.yaml": stream(secret("{{ .Release.Name }}", { stringData }, { labels })) }),
  };
  const { verdict, findings } = await plan(createPullRequest(PLAIN, head));
  expect(verdict).not.toBe("passed");
  expect(findings).toContainEqual(naming("limit of 5 passes"));
});

test("a set's templates share one limit on their output", async () => {
  const name = `{{ repeat ${MIB / 8} "x" }}{{ .name }}`;
  const { fault } = await expand(name, { goTemplate: true, generators: listOf(10) });
  expect(fault).toMatchObject({ reason: "limit", message: expect.stringContaining(`over ${MIB} characters`) });
});

test("a values schema whose references never end is given up", async () => {
  const { url, requests } = await serve((_, response) => response.end(`{"$ref":"${url}/${requests.length}"}`));
  const head = {
    "argocd/shop.yaml": stream(application("shop")),
    ...chart("apps/shop", { "map.yaml": valueFile("one") }),
    "apps/shop/values.schema.json": `{"$ref":"${url}/0"}`,
  };
  expect(await plan(createPullRequest(PLAIN, head), { offline: false })).toMatchObject({
    verdict: "incomplete",
    findings: [naming("more than 200 documents")],
  });
});

test("a config with too many aliases is refused", async () => {
  const text = `exclude: { paths: [&a x${", *a".repeat(limits.MAX_CONFIG_ALIASES + 1)}] }`;
  await expect(parseConfig(text, ".wetdiff.yaml")).rejects.toThrow(String(limits.MAX_CONFIG_ALIASES));
});

test("a Role too large to compare is taken to widen access", () => {
  const names = (count: number) => times(count, (index) => `name-${index}`);
  const role = (verbs: number) => ({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "Role",
    rules: [{ apiGroups: names(1000), resources: names(1000), verbs: names(verbs) }],
  });
  expect(widenedAccess(role(1000), role(999))).toBeDefined();
});

test("too many moved lines are shown as replaced whole", () => {
  const before = times(limits.MAX_LINE_EDITS, String);
  const after = before.toReversed();
  const [{ lines }] = lineHunks(before, after, 3);
  expect(lines).toEqual([...before.map((line) => `-${line}`), ...after.map((line) => `+${line}`)]);
});

test("a finding is placed in a file with more edits than are followed", async () => {
  const map = (value: string, labels = {}) => {
    const data = Object.fromEntries(times(limits.MAX_LOCATED_EDITS, (index) => [`key-${index}`, value]));
    return stream(configMap("settings", data, { labels }));
  };
  const [file, edited] = ["apps/web-staging/map.yaml", map("two", { note: "not valid" })];
  const { findings } = await plan(createPullRequest({ ...PLAIN, [file]: map("one") }, { [file]: edited }));
  const line = edited.split("\n").findIndex((text) => text.includes("not valid")) + 1;
  expect(findings).toMatchObject([{ rule: "invalid-object", file, line }]);
});
