import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ConfigError, parseConfig } from "../../src/config/parse.ts";

const parse = (text: string) => parseConfig(text, ".wetdiff.yaml");
const CLEAN = "instances:\n  - name: main\n    roots:\n      - path: argocd\nrules:\n  shared-resource: off\n";

test.each([
  ["as it is", CLEAN],
  ["with CRLF and a BOM", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["between empty documents", `---\n# Ours\n---\n${CLEAN}---\n`],
  ["with an empty key", `${CLEAN}clusters:\n  # - name: tokyo\nkubeVersion:\n`],
  ["with an empty key inside an instance", CLEAN.replace("    roots", "    clusters:\n    settings:\n    roots")],
  ["with a merge key", CLEAN.replace("name: main", "<<: { name: main }")],
])("a config is read %s", async (_, text) => {
  const instances = [{ name: "main", roots: [{ path: "argocd" }] }];
  expect(await parse(text)).toEqual({ instances, rules: { "shared-resource": "off" } });
});

test("an empty file is no config, and a null among Helm's values stays", async () => {
  expect(await parse("# Nothing yet\n")).toEqual({});
  const config = await parse("clusters:\ninstances: [{name: a, roots: [{path: a, helm: {valuesObject: {b: null}}}]}]");
  expect(config.instances?.[0].roots[0].helm).toEqual({ valuesObject: { b: null } });
});

const bomb = Array.from({ length: 40 }, (_, level) => `&l${level + 1} [*l${level}, *l${level}]`).join(", ");
const withValues = (values: string) => `instances: [{name: a, roots: [{path: a, helm: {valuesObject: ${values}}}]}]`;

test.each([
  ["an unknown key", `${CLEAN}rulez:\n  a: b\n`, /:7: .*"rulez"/],
  ["an unknown key that is empty", `${CLEAN}rulez:\n`, /:7: .*"rulez"/],
  ["an unknown rule", CLEAN.replace("shared-", "shard-"), /:6: .*shard-resource/],
  ["a version without quotes", `${CLEAN}kubeVersion: 1.30\n`, /:7: kubeVersion: .*put it in quotes/],
  ["an instance without roots", "version: 1\ninstances:\n  - name: a\n    roots:\n", /:4: instances\[0\]\.roots/],
  ["a repeated instance", "instances:\n- {name: a, roots: []}\n- {name: a, roots: []}", /:3: two instances/],
  ["a repeated key", `${CLEAN}rules: {}\n`, /:7: it is not valid YAML/],
  ["a tab", "rules:\n\tshared-resource: off\n", /:2: it is not valid YAML/],
  ["a no-break space", "version:\u00a01\nrules: {}\n", /Line 1 has a no-break/],
  ["two documents", `${CLEAN}---\n${CLEAN}`, /several documents/],
  ["a newer format", "version: 2", /:1: version/],
  ["a list", "- a", /expected object/],
  ["nested aliases", withValues(`[&l0 [], ${bomb}]`), /passes the limit of 1000000 values/],
  ["an alias of itself", withValues("&a [*a]"), /limit|not valid YAML/],
])("%s is refused with its place", async (_, text, message) => {
  await expect(parse(text)).rejects.toThrow(message);
});

test("a damaged config is read or refused, and never crashes", async () => {
  const junk = fc.constantFrom(":", "- ", "\n", "[", "{", "*a", "&a ", "!!x ", "? ", "null", "__proto__: ", '"', "\0");
  const damage = fc.array(fc.tuple(fc.nat(CLEAN.length), junk), { maxLength: 3 });
  const property = fc.asyncProperty(damage, async (edits) => {
    const text = edits.reduce((sum, [at, part]) => sum.slice(0, at) + part + sum.slice(at), CLEAN);
    await parse(text).catch((error) => expect(error).toBeInstanceOf(ConfigError));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
