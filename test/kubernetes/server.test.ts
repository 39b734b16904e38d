import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createMutator, seededChooser } from "../../scripts/apiserver/mutate.ts";
import { problemsOf, servingOf, updateProblemsOf } from "../../src/kubernetes/server/index.ts";
import { describeProblem } from "../../src/kubernetes/server/problem.ts";
import { type Json, type JsonObject, toJsonText } from "../../src/support/json.ts";
import { edited, example, EXAMPLES, KILN_CRD, set } from "./examples.ts";

const requestFor = (object: JsonObject, overrides = {}) => ({
  kubeVersion: "1.34",
  method: "client-side" as const,
  crd: object.kind === "Kiln" ? KILN_CRD : undefined,
  ...overrides,
});

async function said(object: JsonObject, overrides = {}) {
  return (await problemsOf(object, requestFor(object, overrides)))?.map((problem) => describeProblem(problem, object));
}

test("has nothing against valid objects, or against applying them again", async () => {
  for (const object of EXAMPLES) {
    expect(await said(object, { method: "server-side" })).toEqual([]);
    expect(await updateProblemsOf([object, structuredClone(object)], requestFor(object))).toEqual([]);
  }
});

test("gives a verdict on anything, and changes nothing that it is given", async () => {
  const untouched = toJsonText(EXAMPLES);
  const junk = fc.jsonValue({ maxDepth: 2 }) as fc.Arbitrary<Json>;
  const property = fc.asyncProperty(fc.constantFrom(...EXAMPLES), fc.nat(), junk, async (original, seed, value) => {
    const { path } = createMutator([original], seededChooser(seed))(original);
    const object = edited(original, [{ path, value }]);
    expect(await said(object)).toBeInstanceOf(Array);
    expect(await updateProblemsOf([original, object], requestFor(object))).toBeInstanceOf(Array);
  });
  await fc.assert(property, { seed: 7, numRuns: 600 });
  expect(toJsonText(EXAMPLES)).toBe(untouched);
});

test("says which field, its value and what it must be", async () => {
  expect(
    await said(example("Deployment", "containers", [set("spec.template.spec.containers.0.env.0.value", false)])),
  ).toEqual([
    "spec.template.spec.containers[0].env[0].value (false) must be a string, but is a boolean (put it in quotes)",
  ]);
});

test.each([
  ["data", "hunter 2"],
  ["stringData", 271828],
  ["dataa", "hunter2"],
])("never quotes a Secret's %s", async (field, value) => {
  const problems = await said(example("Secret", "registry", [set(field, { ".dockerconfigjson": value })]));
  expect(problems).not.toEqual([]);
  expect(problems?.join()).not.toContain(String(value));
});

test("takes keys that JavaScript treats specially as any others", async () => {
  const odd = JSON.parse('{"__proto__": "a", "constructor": "b"}');
  expect(await said(example("ConfigMap", "frozen", [set("data", odd)]))).toEqual([]);
  expect(await said(example("Kiln", "big", [set("spec.notes", odd)]))).toEqual([]);
  expect(await said(example("Kiln", "big", [set("spec.constructor", 1)]))).toEqual([
    "spec.constructor is not a known field, so it will be dropped",
  ]);
});

test("takes long lists in one pass", async () => {
  const many = (make: (index: number) => Json) => Array.from({ length: 30_000 }, (_, index) => make(index));
  const container = "spec.containers.0";
  const pod = example("Pod", "single", [
    set(
      "spec.volumes",
      many((index) => ({ name: `v${index}`, persistentVolumeClaim: { claimName: "c" } })),
    ),
    set(
      `${container}.volumeMounts`,
      many((index) => ({ name: "v0", mountPath: `/m${index}` })),
    ),
    set(
      `${container}.volumeDevices`,
      many((index) => ({ name: `v${index}`, devicePath: `/d${index}` })),
    ),
  ]);
  expect(await said(pod)).toEqual([expect.stringContaining("must not be both a device and a mount")]);
});

describe("releases", () => {
  const withOverride = example("Pod", "single", [set("spec.hostnameOverride", "a")]);

  test("a field is unknown before the release that adds it", async () => {
    expect(await said(withOverride, { kubeVersion: "1.34" })).toEqual([]);
    expect(await said(withOverride, { kubeVersion: "1.33" })).toHaveLength(1);
  });

  test("a release without schemas uses the nearest, and refuses no field for being unknown", async () => {
    const object = edited(withOverride, [set("spec.future", 1)]);
    expect(await problemsOf(object, requestFor(object, { kubeVersion: "1.50", method: "server-side" }))).toMatchObject([
      { refused: false },
    ]);
  });

  test.each([
    ["flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", "1.31", "deprecated"],
    ["flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", "1.32", "not-served"],
    ["admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "1.29", "not-served"],
    ["storage.k8s.io/v1beta1", "VolumeAttributesClass", "1.32", "optional"],
    ["apps/v1", "Deploymnet", "1.34", "not-served"],
    ["app/v1", "Deployment", "1.34", "not-served"],
    ["networking.k8s.io/v1alpha9", "Addon", "1.34", "unknown"],
    ["apps/v1", "Novelty", "1.50", "unknown"],
    ["example.com/v1", "Deployment", "1.34", "unknown"],
  ])("%s %s on %s is %s", (apiVersion, kind, kubeVersion, status) => {
    expect(servingOf({ apiVersion, kind }, { kubeVersion }).status).toBe(status);
  });
});

describe("a CRD's rules", () => {
  const under = (schema: JsonObject, value: Json) =>
    said(example("Kiln", "big", [set("spec", value)]), {
      crd: edited(KILN_CRD, [set("spec.versions.0.schema.openAPIV3Schema.properties.spec", schema)]),
    });
  const ruled = (rule: string, schema: JsonObject) => ({ ...schema, "x-kubernetes-validations": [{ rule }] });
  const text = { type: "string" };
  const unordered = { type: "array", items: text, "x-kubernetes-list-type": "set" };
  const numbers = { type: "array", items: { type: "integer" } };

  test.each([
    ["self.isSorted() && self.sum() < 10 && self.max() > 1", numbers, [1, 2], [2, 1]],
    ["isCIDR(self) || isIP(self)", text, "10.0.0.0/8", "ten"],
    ["self.matches('(?i)^a[[:digit:]]$') && self != '.matches('", text, "A1", "b1"],
    ["self < duration('1h')", { ...text, format: "duration" }, "30m", "2h"],
    [
      "self > timestamp('2020-01-01T00:00:00Z')",
      { ...text, format: "date-time" },
      "2021-01-01T00:00:00Z",
      "2019-01-01T00:00:00Z",
    ],
    ["self * 2.0 > 3.0", { type: "number" }, 2, 1],
    ["self.all(key, key.startsWith('a'))", { type: "object", additionalProperties: text }, { "a-b": "c" }, { b: "c" }],
    [
      "self.?__namespace__.orValue('a') == 'a'",
      { type: "object", properties: { namespace: text } },
      {},
      { namespace: "b" },
    ],
    ["self.a == 'x' || self.b == 'x'", { type: "object", properties: { a: text, b: text } }, { b: "x" }, { b: "y" }],
    ["self == ['a', 'b']", unordered, ["b", "a"], ["b", "c"]],
    [
      "self.isSorted() && self[0] == 'a' && self.join() == 'ab' && self.all(x, x in self)",
      unordered,
      ["a", "b"],
      ["b", "a"],
    ],
    ["10 / self[0] > 1", numbers, [2], [0]],
    ["self[1] > 0", numbers, [1, 2], [1]],
    ["int(self) > 0", text, "1", "one"],
    ["self == self.lowerAscii()", text, "É", "E"],
    ["self == self.upperAscii()", text, "é", "e"],
    ["isIP(self)", text, "10.0.0.1", "010.0.0.1"],
    ["isIP(self)", text, "2001:0db8::1", "::ffff:1.2.3.4"],
    ["isCIDR(self)", text, "0.0.0.0/0", "10.0.0.0/08"],
  ] as [string, JsonObject, Json, Json][])("%s", async (rule, schema, good, bad) => {
    expect(await under(ruled(rule, schema), good)).toEqual([]);
    expect(await under(ruled(rule, schema), bad)).toHaveLength(1);
  });

  test("one that we cannot evaluate is unchecked", async () => {
    expect(await under(ruled("semver(self).major() > 9", text), "1.0.0")).toEqual([]);
  });

  test.each([
    ["size(self + self) == 1", unordered, ["a"]],
    ["self.indexOf('a') == 1", text, "🙂a"],
    ["string(self) == '1e+07'", { type: "number" }, 1e7],
  ] as [string, JsonObject, Json][])("%s, which we may evaluate otherwise, only warns", async (rule, schema, value) => {
    expect(await under(ruled(rule, schema), value)).toEqual([expect.stringContaining("cannot evaluate exactly")]);
  });

  test("one that would run for hours is given up, with a warning", async () => {
    const rule = "self.all(a, self.all(b, self.all(c, self.all(d, a + b + c + d >= 0)))) && false";
    expect(await under(ruled(rule, numbers), [...new Array(1000).keys()])).toEqual([
      expect.stringContaining("not fully checked"),
    ]);
  });

  test("so is a schema whose defaults double at each level", async () => {
    let schema: JsonObject = { type: "object" };
    for (let level = 0; level < 40; level++)
      schema = { type: "object", properties: { more: { type: "array", default: [{}, {}], items: schema } } };
    expect(await under(schema, {})).toEqual([expect.stringContaining("not fully checked")]);
  });

  test.each([
    ["a set", unordered, ["a", "b"], 0],
    [
      "a keyed list",
      {
        type: "array",
        items: { type: "object", properties: { name: text } },
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["name"],
      },
      [{ name: "a" }, { name: "b" }],
      0,
    ],
    ["a plain list", numbers, [1, 2], 1],
  ] as [string, JsonObject, Json[], number][])(
    "self == oldSelf, over %s in another order",
    async (_, list, items, count) => {
      const schema = ruled("self == oldSelf", { type: "object", properties: { list } });
      const crd = edited(KILN_CRD, [set("spec.versions.0.schema.openAPIV3Schema.properties.spec", schema)]);
      const holding = (held: Json[]) => example("Kiln", "big", [set("spec", { list: held })]);
      const stepTo = (held: Json[]) => updateProblemsOf([holding(items), holding(held)], requestFor(KILN_CRD, { crd }));
      expect(await stepTo(items.toReversed())).toHaveLength(count);
      expect(await stepTo(items.slice(1))).toHaveLength(1);
    },
  );

  test("a pattern does not backtrack", async () => {
    expect(await under({ ...text, pattern: "^(a+)+$" }, `${"a".repeat(5000)}b`)).toHaveLength(1);
  });
});
