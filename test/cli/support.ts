import path from "node:path";
import { DIST } from "../support/cli.ts";
import { type Files } from "../support/files.ts";
import { createPullRequest } from "../support/repository.ts";
import { application, chart, rootConfig, stream } from "../support/review.ts";
import { valueFile } from "../plan/support.ts";

export const CLI = path.join(DIST, "cli.js");

/** `web` in two environments, from plain files. */
export const PLAIN: Files = {
  ".wetdiff.yaml": rootConfig(),
  "argocd/web.yaml": stream(application("web-staging", { env: "staging" }), application("web-production")),
  "apps/web-staging/map.yaml": valueFile("one"),
  "apps/web-production/map.yaml": valueFile("one"),
};

export const EDIT: Files = { "apps/web-staging/map.yaml": valueFile("two") };

/** A pull request that changes a value of the chart `shop`. */
export function createChartChange(more: Files = {}) {
  const files = chart("apps/shop", { "map.yaml": valueFile("{{ .Values.value }}") }, { value: "one" });
  const base = { ...PLAIN, "argocd/shop.yaml": stream(application("shop")), ...files, ...more };
  return createPullRequest(base, { ...EDIT, "apps/shop/values.yaml": "value: two" });
}
