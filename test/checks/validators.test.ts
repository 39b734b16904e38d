import fs from "node:fs";
import { expect, test } from "vitest";
import { parseYaml } from "../../src/kubernetes/yaml/index.ts";
import type { JsonObject } from "../../src/support/json.ts";
import { application, config, configMap, deployment, findingsOf, like, object, planOf, yaml } from "./fleet.ts";

const check = findingsOf("validator");
const fleet = {
  "argocd/shop.yaml": yaml(application("shop", {}, { labels: { env: "production" } })),
  "apps/shop/map.yaml": yaml(configMap("shop")),
};
const edit = { "apps/shop/map.yaml": yaml(configMap("shop", { mode: "off" })) };

/** A code block of the manual, so that its recipes are the ones tested. */
function recipe(heading: string, language: string) {
  const section = fs.readFileSync("docs/validators.md", "utf8").split(`## ${heading}\n`)[1] ?? "";
  return section.split(`\`\`\`${language}\n`)[1]?.split("```")[0] ?? "";
}
const configFrom = (heading: string) => config(parseYaml(recipe(heading, "yaml")) as JsonObject);
const running = (script: string, keys: JsonObject = {}) =>
  config({ validators: [{ name: "own", command: [process.execPath, "-e", script], ...keys }] });

test("the conftest recipe tells a new violation from an old one, by the base's policy", async () => {
  const latest = (name: string) => yaml(deployment(name, { container: { image: "example.com/web:latest" } }));
  const base = {
    ...fleet,
    ...configFrom("conftest"),
    "policy/images.rego": recipe("conftest", "rego"),
    "apps/shop/old.yaml": latest("old"),
  };
  const plan = await planOf(base, { "apps/shop/new.yaml": latest("new"), "policy/images.rego": "package main\n" });
  expect(plan.verdict).toBe("blocked");
  expect(plan.findings.filter(({ rule }) => rule === "validator")).toMatchObject([
    {
      new: true,
      file: "apps/shop/new.yaml",
      message: "conftest on Deployment shop/new: container main must not use the tag latest",
    },
    { new: false, file: "apps/shop/old.yaml" },
  ]);
});

test("the kubeconform recipe points at the field", async () => {
  const schema = JSON.stringify({ properties: { spec: { properties: { litres: { type: "integer" } } } } });
  const kettle = (litres: string | number) => ({
    "apps/shop/kettle.yaml": yaml(object("example.com/v1", "Kettle", "copper", { spec: { litres } })),
  });
  const base = { ...fleet, ...configFrom("kubeconform"), "schemas/example.com/kettle_v1.json": schema, ...kettle(1) };
  expect(await check(base, kettle(2))).toEqual([]);
  expect((await planOf(base, kettle("two"))).findings).toMatchObject([
    {
      rule: "validator",
      blocking: true,
      file: "apps/shop/kettle.yaml",
      line: 6,
      message: expect.stringContaining("Kettle shop/copper: /spec/litres"),
    },
  ]);
});

test("the recipe for any command ties each line to its object, although the files are numbered anew", async () => {
  const base = { ...fleet, ...configFrom("Any other command"), "ci/owners.sh": recipe("Any other command", "sh") };
  const head = {
    "apps/shop/a.yaml": yaml(configMap("first"), configMap("owned", {}, { labels: { owner: "retail" } })),
  };
  expect(await check(base, head)).toEqual([
    "error shop: owners on ConfigMap shop/first: has no owner label",
    "old error shop: owners on ConfigMap shop/shop: has no owner label",
  ]);
});

test("a validator sees neither the runner's token nor a Secret's values", async () => {
  const script = `
    const text = fs.readdirSync(process.argv[1]).map((name) => fs.readFileSync(path.join(process.argv[1], name))).join();
    console.log(process.env.GITHUB_TOKEN, process.env.WANTED, process.env.WETDIFF_APPLICATION, text.includes("pin:"), text.includes("walrus"));
    process.exitCode = 1;`;
  const head = {
    "apps/shop/login.yaml": yaml(object("v1", "Secret", "login", { stringData: { pin: "walrus-quartz" } })),
  };
  const env = { ...process.env, GITHUB_TOKEN: "token", WANTED: "given" };
  expect(await check({ ...fleet, ...running(script, { env: ["WANTED"] }) }, head, { env })).toEqual([
    "error shop: own: undefined given shop true false",
  ]);
});

test.each([
  ["is missing", { command: ["no-such-validator"] }, /no-such-validator is not on PATH/],
  [
    "crashes",
    { command: [process.execPath, "-e", "console.error('out of tea'); process.exit(3)"] },
    /status 3 without a verdict: out of tea/,
  ],
  ["prints no JSON", { format: "conftest" }, /status 0 without a verdict/],
  ["lacks its files", { files: ["policy"] }, /needs policy/],
])("a validator that %s leaves the run incomplete", async (_name, keys, message) => {
  const plan = await planOf({ ...fleet, ...running("0", keys) }, edit);
  expect(plan).toMatchObject({
    verdict: "incomplete",
    findings: [{ rule: "not-evaluated", message: expect.stringMatching(message) }],
  });
});

test("a validator does not run outside its scope, offline if it needs the network, or from the head's config", async () => {
  const failing = "console.log(Math.random()); process.exitCode = 1";
  expect(await check({ ...fleet, ...running(failing) }, edit)).toEqual(like(/^error shop: own: /));
  expect(await check({ ...fleet, ...running(failing, { environments: ["staging"] }) }, edit)).toEqual([]);
  expect(await check(fleet, { ...edit, ...running(failing) })).toEqual([]);
  const offline = await planOf({ ...fleet, ...running(failing, { needsNetwork: true }) }, edit);
  expect(offline).toMatchObject({ verdict: "passed", findings: [{ rule: "not-evaluated", severity: "notice" }] });
});
