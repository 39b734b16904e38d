import { describe, expect, test } from "vitest";
import type { JsonObject } from "../../../src/support/json.ts";
import { REPO_URL } from "../../support/repository.ts";
import { application, chart, configMap, deployment, findingsOf, like, planOf, set, yaml } from "../fleet.ts";

const shop = { "argocd/shop.yaml": yaml(application("shop")) };

describe("unlisted-file", () => {
  const unlisted = findingsOf("unlisted-file");
  const listing = (text: string) => ({ "apps/shop/kustomization.yaml": `resources:\n- maps/a.yaml\n${text}` });
  const base = { ...shop, ...listing(""), "apps/shop/maps/a.yaml": yaml(configMap("a")) };
  const added = { "apps/shop/b.yaml": yaml(configMap("b")) };

  test("names a new manifest beside a kustomization, or beside the files that it lists", async () => {
    expect(await unlisted(base, { ...added, "apps/shop/maps/c.yaml": yaml(configMap("c")) })).toEqual(
      like(/^warning .*kustomization.yaml does not list the new file b.yaml/, /the new file maps\/c.yaml/),
    );
  });

  test("takes a long file for saved output only beside a new kustomization", async () => {
    const long = yaml(...Array.from({ length: 21 }, (_, index) => configMap(`map-${index}`)));
    const overlay = { "apps/prod/kustomization.yaml": "resources: [../shop]\n", "apps/prod/deploy.yaml": long };
    expect(await unlisted(base, { ...overlay, "apps/shop/all.yaml": long })).toEqual(like(/the new file all.yaml/));
  });

  test("also where the kustomization cannot be rendered", async () => {
    const remote = listing("- https://git.example.com/team/base//web?ref=v1\n");
    expect(await unlisted({ ...base, ...remote }, added)).toHaveLength(1);
  });

  test("passes over what is listed, commented out, an example, or no manifest", async () => {
    const head = {
      ...listing("- b.yaml\n# - later.yaml\n"),
      ...added,
      "apps/shop/later.yaml": yaml(configMap("later")),
      "apps/shop/secret.example.yaml": yaml(configMap("example")),
      "apps/shop/notes.yaml": "owner: docks\n",
    };
    expect(await unlisted(base, head)).toEqual([]);
  });
});

describe("duplicate-key", () => {
  const base = { ...shop, ...chart("shop", yaml(configMap("shop"))), "apps/shop/values.yaml": "old: 1\nold: 2\n" };
  const repeats = async (head: Record<string, string>) =>
    (await planOf(base, head)).findings
      .filter(({ rule }) => rule === "duplicate-key")
      .map(({ file, line, message }) => `${file}:${line} ${message}`);

  test("names a new repeat with differing values, at the line that wins", async () => {
    const values = "web:\r\n  port: 1\r\nold: 1\r\nold: 2\r\nsame: { a: 1 }\r\nsame: { a: 1 }\r\nweb:\r\n  host: a\r\n";
    expect(await repeats({ "apps/shop/values.yaml": values })).toEqual(
      like(/^apps.shop.values.yaml:7 The key web stands at line 1 and again at line 7/),
    );
  });

  test("looks into inline values, and not at a template's branches or a merge key", async () => {
    const source = { repoURL: REPO_URL, targetRevision: "main", path: "apps/shop", helm: { values: "a: 1\na: 2\n" } };
    const head = {
      "argocd/shop.yaml": yaml(application("shop", { source })),
      "apps/shop/values.yaml": "a: &a { port: 1 }\nb:\n  <<: *a\n  port: 2\n",
      ...chart(
        "shop",
        `${yaml(configMap("shop"))}{{ if true }}\nimmutable: true\n{{ else }}\nimmutable: false\n{{ end }}\n`,
      ),
    };
    expect(await repeats(head)).toEqual(like(/^argocd.shop.yaml:\d+ The key spec.source.helm.values.a /));
  });
});

describe("embedded-syntax", () => {
  const broken = findingsOf("embedded-syntax");
  const holding = (...objects: JsonObject[]) => ({ ...shop, "apps/shop/all.yaml": yaml(...objects) });

  test("names JSON and YAML that stop parsing, but not placeholders or what never parsed", async () => {
    const before = {
      "a.json": '{"a": 1}',
      "b.yaml": "a: 1\n",
      "c.json": "{ // note\n}",
      "d.json": '{"a": 1}',
      e: "on",
    };
    const after = {
      "a.json": '{"a": 1,}',
      "b.yaml": "a: 1\n b: 2\n",
      "c.json": "{ //\n}",
      "d.json": '{"a": ${A}}',
      e: "{",
    };
    expect(await broken(holding(configMap("app", before)), holding(configMap("app", after)))).toEqual(
      like(/"a.json"\] held valid JSON/, /"b.yaml"\] held valid YAML/),
    );
  });

  test("names JSON that a script passes in quotes", async () => {
    const posting = (json: string) =>
      holding(deployment("web", { container: { args: [`curl --json '${json}' "$URL"`] } }));
    expect(await broken(posting('{"a": "1"}'), posting('{"b": "2" "a": "1"}'))).toEqual(
      like(/args\[0\] held a command/),
    );
  });

  test("follows a generated ConfigMap to its new name", async () => {
    const generated = {
      ...shop,
      "apps/shop/kustomization.yaml": "configMapGenerator: [{ name: app, files: [a.json] }]\n",
    };
    expect(await broken({ ...generated, "apps/shop/a.json": "{}" }, { "apps/shop/a.json": '{"a"}' })).toHaveLength(1);
  });
});

describe("ignored-change", () => {
  const ignored = findingsOf("ignored-change");
  const sites = (names: string[], path = "apps/shop") => {
    const helm = { ignoreMissingValueFiles: true, valueFiles: ["/sites/{{name}}.yaml"] };
    const source = { repoURL: REPO_URL, targetRevision: "main", path, helm };
    return { "argocd/set.yaml": yaml(set("shop", names, { template: { source } })) };
  };
  const template = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: {{ .Release.Name }} }\n";
  const base = { ...chart("shop", template), "sites/oslo.yaml": "", "sites/bergen.yaml": "" };

  test("a new Application lacks the values file that all of its siblings have", async () => {
    expect(await ignored({ ...base, ...sites(["oslo", "bergen"]) }, sites(["oslo", "bergen", "bodo"]))).toEqual(
      like(/^warning bodo: The values file \/sites\/bodo.yaml does not exist/),
    );
    const some = ["oslo", "bergen", "alta"];
    expect(await ignored({ ...base, ...sites(some) }, sites([...some, "bodo"]))).toEqual([]);
  });

  test("a chart that only moves is no edit without effect", async () => {
    const moved = { "apps/shop/Chart.yaml": null, "apps/shop/templates/all.yaml": null };
    const copy = Object.entries(chart("shop", template)).map(([path, text]) => [path.replace("apps", "lib"), text]);
    const head = { ...moved, ...Object.fromEntries(copy), ...sites(["oslo"], "lib/shop") };
    expect(await ignored({ ...base, ...sites(["oslo"]) }, head)).toEqual([]);
  });
});
