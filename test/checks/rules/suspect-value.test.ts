import { expect, test } from "vitest";
import type { JsonObject } from "../../../src/support/json.ts";
import { shop } from "../../sync/objects.ts";
import { application, configMap, deployment, findingsOf, like, specOf, yaml } from "../fleet.ts";

const check = findingsOf("suspect-value");
const running = (...images: string[]) =>
  shop(images.map((image, index) => deployment(`web${index}`, { container: { image } })));
const asking = (requests: JsonObject) => shop([deployment("web", { container: { resources: { requests } } })]);
const inEnvironment = (env: string, data: JsonObject) => shop([configMap("web", data)], {}, { labels: { env } });

test("warns of images that no node can pull, and of a lost pin", async () => {
  const base = running("a/b:1", "a/b:1", "a/b:1", "a/b:1", "a/b:1");
  expect((await check(base, running("a//b:1", "a/B:1", "a/b:", "a/b:latest", "a/b"))).sort()).toEqual(
    like(/web0 .*no valid/, /web1 .*no valid/, /web2 .*tag is empty/, /web3 ran a\/b:1.*latest/, /web4 ran/),
  );
});

test("is silent on valid images, placeholders, and what the base has", async () => {
  const digest = `localhost:5000/a_b/c--d:latest@sha256:${"0".repeat(64)}`;
  const base = running("a/b:latest", "a//b", "localhost:5000/a_b/c--d:1");
  expect(await check(base, running("a/b", "a//b", digest, "<path:a#b>", "Host.example.com/new"))).toEqual([]);
});

test("warns of quantities in the wrong unit", async () => {
  const base = asking({ memory: "1Gi" });
  expect((await check(base, asking({ memory: "512m", cpu: 500, "ephemeral-storage": 100 }))).sort()).toEqual(
    like(/500 whole cores. Did you mean 500m/, /100 bytes/, /512m.*Did you mean 512Mi/),
  );
  expect(await check(base, asking({ memory: 536870912, cpu: 32, "ephemeral-storage": 0 }))).toEqual([]);
});

test.each([
  ["prod", "pay.example.com", "pay.staging.example.com", [/a host of staging. Did you mean to keep pay.example.com/]],
  ["staging", "pay-staging.example.com", "pay-prod.example.com", [/a host of prod/]],
  ["prod", "pay.example.com", "dev.azure.com", []],
  ["prod", "pay.example.com", "pay.example.dev", []],
  ["prod", "a.staging.example.com", "b.staging.example.com", []],
  ["dev", "pay.dev.example.com", "pay.staging.example.com", []],
])("in %s, from %s to %s", async (env, before, after, expected) => {
  const [base, head] = [before, after].map((host) => inEnvironment(env, { url: `https://${host}/v1` }));
  expect(await check(base!, head!)).toEqual(like(...expected));
});

test("warns of a production Application that starts to read staging's folder", async () => {
  const reading = (path: string) => ({
    "argocd/shop.yaml": yaml(
      application("shop", { source: { ...(specOf("shop").source as JsonObject), path } }, { labels: { env: "prod" } }),
    ),
  });
  const folders = { "envs/prod/a.yaml": yaml(configMap("a")), "envs/staging/a.yaml": yaml(configMap("a")) };
  expect(await check({ ...folders, ...reading("envs/prod") }, reading("envs/staging"))).toEqual(
    like(/now reads envs\/staging/),
  );
});
