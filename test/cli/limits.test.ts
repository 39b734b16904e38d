import { expect, test } from "vitest";
import * as limits from "../../src/support/limits.ts";
import { outcomes } from "../plan/support.ts";
import { applicationSpec, argoObject } from "../support/argocd.ts";
import { wetdiff } from "../support/cli.ts";
import type { Files } from "../support/files.ts";
import { createPullRequest } from "../support/repository.ts";
import { chart, stream } from "../support/review.ts";
import { EDIT, PLAIN } from "./support.ts";

const FOLDER = "apps/web-production";
const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));
const list = (key: string) => ({ list: { elements: times(200, (index) => ({ [key]: `${key}${index}` })) } });
const product = { matrix: { generators: [list("a"), list("b")] } };
const set = (name: string, generators: object[]) =>
  argoObject("ApplicationSet", name, {
    generators,
    template: { metadata: { name: `${name}-{{a}}-{{b}}` }, spec: applicationSpec(FOLDER) },
  });

const nestedCharts = times(limits.MAX_SUBCHART_DEPTH + 3, (depth) => chart(FOLDER + "/charts/shop".repeat(depth), {}));
const doublingLinks = times(30, (level) => ({
  [`level-${level}/a`]: { link: `../level-${level + 1}` },
  [`level-${level}/b`]: { link: `../level-${level + 1}` },
}));
const linkedChart = { ...chart(FOLDER, {}), [`${FOLDER}/templates`]: { link: "../../level-0" }, "level-30/file": "" };
const dropped = times(60, () => ({ ...product, selector: { matchLabels: { a: "none" } } }));

test.concurrent.for<[string, Files, number]>([
  [
    "a file",
    { [`${FOLDER}/large.yaml`]: { repeat: [["#", limits.MAX_BLOB_BYTES + 1]] } },
    limits.MAX_BLOB_BYTES / 2 ** 20,
  ],
  ["nested subcharts", Object.assign({}, ...nestedCharts), limits.MAX_SUBCHART_DEPTH],
  ["links that double at each level", Object.assign(linkedChart, ...doublingLinks), limits.MAX_SOURCE_FILES],
  [
    "parameter sets that a selector drops",
    { "argocd/set.yaml": stream(set("set", dropped)) },
    limits.MAX_PARAMETER_SETS,
  ],
])("%s past the limit: it is named within 512 MiB of heap, and the others are reported", async ([, edit, limit]) => {
  const cwd = createPullRequest(PLAIN, { ...EDIT, ...edit });
  const env = { NODE_OPTIONS: "--max-old-space-size=512" };
  const { code, json } = await wetdiff(["diff", "--head", "HEAD", "--offline", "--format", "json"], { cwd, env });
  expect([code, json.findings[0].rule, outcomes(json)["web-staging"]]).toEqual([2, "not-evaluated", "changed"]);
  expect(json.findings[0].message).toContain(` ${limit} `);
});
