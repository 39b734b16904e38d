import { expect, test } from "vitest";
import { expandSet } from "../../src/applicationset/expand.ts";
import { argoKindOf, decodeApplication } from "../../src/argocd/application.ts";
import { clusterFromSecret } from "../../src/argocd/clusters.ts";
import { parseManifests } from "../../src/kubernetes/yaml/index.ts";
import { RefusedError } from "../../src/support/errors.ts";
import { cluster, settingsOf, sourcesOf } from "../support/argocd.ts";
import { readFixture } from "./fixture.ts";

const { cases } = readFixture("expand.yaml");

/** Go writes some empty fields and omits others. Neither matters, except in Helm's values and a few switches. */
function comparable(value, key = "") {
  if (key === "valuesObject" || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => comparable(item));
  const entries = Object.entries(value).map(([name, item]) => [name, comparable(item, name)]);
  const isEmpty = (item) => !item || (typeof item === "object" && Object.keys(item).length === 0);
  return Object.fromEntries(
    entries.filter(([name, item]) => /^(automated|enabled|plugin)$/.test(name) || !isEmpty(item)),
  );
}

test.each(cases)("$name: $about", async ({ files, clusters = [], expected }) => {
  const objects = Object.entries(files)
    .filter(([file]) => file.startsWith("argocd/"))
    .flatMap(([, text]) => parseManifests(text).map(({ object }) => object));
  const committed = objects
    .filter(({ metadata }) => metadata.namespace === "argocd")
    .flatMap((object) => clusterFromSecret(object) ?? []);
  const options = {
    settings: settingsOf(),
    clusters: [...committed, ...clusters.map((fields) => cluster(fields.name, fields))],
    sources: sourcesOf(files),
    fixtures: [],
  };

  const applications = {};
  const failedSets = [];
  for (const set of objects.filter((object) => argoKindOf(object) === "ApplicationSet")) {
    const expansion = await expandSet(set, { ...options, namespace: set.metadata.namespace });
    if (expansion.fault) {
      expect(expansion.fault).toBeInstanceOf(RefusedError);
      failedSets.push(set.metadata.name);
    }
    for (const { object } of expansion.applications)
      applications[object.metadata.name] = { manifest: decodeApplication(object, "") };
  }
  expect(failedSets).toEqual(Object.keys(expected.failedSets));
  expect(comparable(applications)).toEqual(comparable(expected.applications));
});
