import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { builtInApiVersions, crdApiVersions } from "../../src/kubernetes/api-versions.ts";
import { builtInKinds, isServedIn } from "../../src/kubernetes/built-in-kinds.ts";
import { groupVersionOf, isBuiltInClusterScoped } from "../../src/kubernetes/identity.ts";
import { podTemplateOf } from "../../src/kubernetes/pod-spec.ts";
import { ONE, parseQuantity } from "../../src/kubernetes/quantity.ts";
import { matchesSelector } from "../../src/kubernetes/selector.ts";
import { typeOfKind } from "../../src/kubernetes/server/schema/types.ts";
import { edited, example, KILN_CRD, set } from "./examples.ts";

describe("quantities", () => {
  test.each([
    ["1Gi", "1024Mi"],
    ["1.5Ki", 1536],
    ["500m", 0.5],
    ["1e3", "1k"],
    ["1E", "1e18"],
    ["+.5", "500000u"],
    ["0.1n", "1n"],
  ])("%s is %s", (a, b) => {
    expect(parseQuantity(a)).toBeTypeOf("bigint");
    expect(parseQuantity(a)).toBe(parseQuantity(b));
  });

  test.each(["", "1K", "1MB", "1 Gi", "1gi", "1.2.3", "one", true, null])("%j is none", (text) => {
    expect(parseQuantity(text)).toBeUndefined();
  });

  test("thousandths are exact", () => {
    fc.assert(
      fc.property(
        fc.bigInt(-(10n ** 18n), 10n ** 18n),
        (count) => parseQuantity(`${count}m`) === (count * ONE) / 1000n,
      ),
      { seed: 1 },
    );
  });
});

describe("selectors", () => {
  test.each([
    ["In", "tier", true],
    ["In", "constructor", false],
    ["NotIn", "tier", false],
    ["NotIn", "absent", true],
    ["Exists", "tier", true],
    ["Exists", "constructor", false],
    ["DoesNotExist", "absent", true],
    ["Near", "tier", false],
  ])("%s on %s gives %s", (operator, key, expected) => {
    expect(matchesSelector({ matchExpressions: [{ key, operator, values: ["web"] }] }, { tier: "web" })).toBe(expected);
  });

  test("an empty value is not a missing label", () => {
    expect(matchesSelector({ matchLabels: { a: "" } }, {})).toBe(false);
    expect(matchesSelector({}, {})).toBe(true);
  });
});

describe("API versions", () => {
  test("follow the cluster's release, however it is spelt", () => {
    const flowControl = "flowcontrol.apiserver.k8s.io/v1beta3";
    expect(builtInApiVersions("v1.31.4-eks-2d98532")).toEqual(
      expect.arrayContaining([flowControl, "v1", "apps/v1/Deployment"]),
    );
    expect(builtInApiVersions("1.32")).not.toContain(flowControl);
  });

  test("a CRD adds those that it serves", () => {
    expect(crdApiVersions(KILN_CRD)).toEqual(["example.com/v1", "example.com/v1/Kiln"]);
    expect(crdApiVersions(edited(KILN_CRD, [set("spec.versions.0.served", false)]))).toEqual([]);
  });

  test.each([29, 30, 31, 32, 33, 34, 35, 36, 37])("every kind that 1.%i serves has a schema", (release) => {
    const served = builtInKinds().filter((kind) => isServedIn(kind, release));
    expect(served.filter(({ apiVersion, kind }) => !typeOfKind(apiVersion, kind, release))).toEqual([]);
  });
});

test("a kind is known by its group as well as its name", () => {
  expect(groupVersionOf({ apiVersion: "v1" })).toEqual({ group: "", version: "v1" });
  expect(isBuiltInClusterScoped("", "Namespace")).toBe(true);
  expect(isBuiltInClusterScoped("apps", "Deployment")).toBe(false);
  expect(isBuiltInClusterScoped("example.com", "Namespace")).toBeUndefined();
  expect(podTemplateOf(example("CronJob", "nightly"))?.path).toEqual(["spec", "jobTemplate", "spec", "template"]);
  expect(podTemplateOf(example("CronJob", "nightly", [set("apiVersion", "example.com/v1")]))).toBeUndefined();
});
