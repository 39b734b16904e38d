import path from "node:path";
import { expect, test } from "vitest";
import { digestOfApplication, digestOfObjects } from "../../scripts/corpus/digests.mjs";
import { measure } from "../../scripts/corpus/measure.mjs";
import { DIST } from "../support/cli.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";
import { createRepository, git, REPO_URL } from "../support/repository.ts";
import { application, configMap, rootConfig, stream } from "../support/review.ts";

const settings = configMap("settings", { colour: "red" });
const digestOf = (objects: object[], varying: string[] = []) => digestOfObjects(objects, { namespace: "web", varying });

test("a clone is compared with its record, and each kind of difference is named", async () => {
  const clone = createRepository({
    "argocd/all.yaml": stream(
      ...["same", "edited", "moved", "renders", "extra"].map((name) => application(name, { path: "web" })),
      application("broken", { path: "nowhere" }),
    ),
    "web/all.yaml": stream(settings),
  });
  const line = (name: string, objects: string, folder = "web") =>
    `main/argocd/${name}\t${digestOfApplication(application(name, { path: folder }))}\t${objects}\n`;
  const record = writeFiles(temporaryFolder(), {
    "source.json": JSON.stringify({ url: REPO_URL, branch: "main", commit: git(clone, "rev-parse", "HEAD") }),
    "wetdiff.yaml": rootConfig(),
    "applications.tsv": [
      line("same", digestOfObjects([settings], { namespace: "same" })),
      line("broken", "failed", "nowhere"),
      line("edited", digestOfObjects([configMap("settings", { colour: "blue" })], { namespace: "edited" })),
      line("moved", "unknown", "elsewhere"),
      line("renders", "failed"),
      line("absent", "unknown"),
    ].join(""),
  });
  expect(await measure(record, { clone, cli: path.join(DIST, "cli.js"), cacheDir: temporaryFolder() })).toEqual({
    total: 6,
    equal: 2,
    discovered: 4,
    problems: [
      "edited: its objects differ",
      "moved: its manifest differs",
      "renders: rendered, but Argo CD fails to render it",
      "absent: missing",
      "extra: Argo CD has no such Application",
      "moved: not discovered",
      "absent: not discovered",
    ].map((problem) => `main/argocd/${problem}`),
  });
});

test("a digest sees what a cluster would see, and no more", () => {
  const spelledOut = configMap("settings", { colour: "red" }, { namespace: "web", labels: {}, uid: null });
  expect(digestOf([spelledOut])).toBe(digestOf([settings]));
  expect(digestOf([configMap("settings", { colour: "red" }, { namespace: "other" })])).not.toBe(digestOf([settings]));
  expect(digestOf([settings, configMap("random", {})], ["/ConfigMap/random"])).toBe(digestOf([settings]));
  const withPolicy = (syncPolicy: object) => digestOfApplication(application("web", { spec: { syncPolicy } }));
  expect(withPolicy({ automated: { prune: false } })).toBe(withPolicy({ automated: {} }));
  expect(withPolicy({ automated: {} })).not.toBe(withPolicy({}));
});
