import { expect, test } from "vitest";
import { wetdiff } from "../support/cli.ts";
import { createRepository } from "../support/repository.ts";
import { application, configMap, deployment, rootConfig, secret, stream } from "../support/review.ts";

const shop = (suffix, tag, password) =>
  stream(
    deployment("web", { container: { image: `web:${tag}` } }),
    configMap(`settings-${suffix}`, { queue: `orders-${suffix}` }),
    secret("mail", { stringData: { password } }),
  );
const repository = () =>
  createRepository({
    ".wetdiff.yaml": rootConfig(),
    "argocd/apps.yaml": stream(
      application("web-staging", { env: "staging" }),
      application("web-prod"),
      application("debug", { env: "staging" }),
    ),
    "apps/web-staging/a.yaml": shop("staging", "1.5.0", "otter-copper-1"),
    "apps/web-prod/a.yaml": shop("prod", "1.4.0", "heron-marble-2"),
    "apps/debug/a.yaml": stream(deployment("debug")),
  });

test("compare pairs what differs only by the environment's name, and masks Secrets", async () => {
  const { code, stdout } = await wetdiff(["compare", "staging", "production", "--format", "markdown"], {
    cwd: repository(),
  });
  expect(code).toBe(0);
  expect(stdout).toContain("Only in `staging`: `debug`");
  expect(stdout.match(/^[-+]\w.*/gm)).toEqual([
    "-image: web:1.5.0",
    "+image: web:1.4.0",
    "-password: (hidden)",
    "+password: (hidden, changed)",
  ]);
});

test("an unknown environment is refused, with those that exist", async () => {
  const { code, stderr } = await wetdiff(["compare", "staging", "live"], { cwd: repository() });
  expect(code).toBe(2);
  expect(stderr).toMatch(/No Application is in "live".*production/);
});
