import { expect, test } from "vitest";
import { git } from "../support/repository.ts";
import { renderMarkdown } from "../../src/report/markdown/index.ts";
import { application, configMap, deployment, occurrences, review, reviewObjects, stream } from "../support/review.ts";

const sites = Array.from({ length: 12 }, (_, index) => `site-${index + 10}`);
const fleet = {
  "argocd/apps.yaml": stream(...sites.map((site) => application(`web-${site}`, { path: `sites/${site}` }))),
};
const settings = (dataOf) =>
  Object.fromEntries(sites.map((site) => [`sites/${site}/a.yaml`, stream(configMap("settings", dataOf(site)))]));

test("a change that holds each target's own name is shown once, with every target", async () => {
  const at = (host) => settings((site) => ({ url: `https://${host}/${site}`, unrelated: site }));
  const { markdown } = await review({ ...fleet, ...at("old.example.com") }, at("new.example.com"));
  expect(occurrences(markdown, "new.example.com")).toBe(1);
  expect(markdown).toContain("+url: https://new.example.com/‹name›");
  for (const site of sites) expect(markdown).toContain(`\`web-${site}\``);
});

test("a value that happens to spell one target's name does not set it apart", async () => {
  const { markdown } = await review(
    { ...fleet, ...settings(() => ({ leader: "none" })) },
    settings(() => ({ leader: "site-15" })),
  );
  expect(markdown.match(/^\+leader.*/gm)).toEqual(["+leader: site-15"]);
});

test("the target that differs comes first, with only what differs and the file that caused it", async () => {
  const { markdown } = await review(
    { ...fleet, ...settings(() => ({ level: "info", size: "small" })) },
    settings((site) => ({ level: "warn", size: site === "site-20" ? "huge" : "small" })),
  );
  expect(markdown.match(/^\+.*/gm)).toEqual(["+size: huge", "+level: warn"]);
  expect(markdown).toContain("**Differs from the rest:** `web-site-20` in `production` · from `sites/site-20/a.yaml`");
});

test("a change is shown once for those it reaches on merge and on promotion", async () => {
  const live = application("web-live", { path: "apps/web", source: { targetRevision: "release" } });
  const { repo, run } = await review(
    {
      "argocd/apps.yaml": stream(application("web-next", { path: "apps/web", env: "staging" }), live),
      "apps/web/a.yaml": stream(deployment("web")),
    },
    { "apps/web/a.yaml": stream(deployment("web", { replicas: 7 })) },
  );
  git(repo, "branch", "release", "main");
  const markdown = renderMarkdown(await run());
  expect(markdown).toContain(
    "in `staging` on merge; 0 objects added, 1 changed, 0 deleted; 1 Application changes in `production` when promoted to `release`",
  );
  expect(occurrences(markdown, "+replicas: 7")).toBe(1);
});

test("an Application that its parent renders is shown once", async () => {
  const child = (project) => stream(application("web", { spec: { project } }));
  const { markdown } = await review(
    {
      "argocd/parent.yaml": stream(application("parent")),
      "apps/parent/web.yaml": child("default"),
      "apps/web/a.yaml": stream(deployment("web")),
    },
    { "apps/parent/web.yaml": child("shops") },
  );
  expect(occurrences(markdown, "+project: shops")).toBe(1);
});

test("each group names only the file that caused it", async () => {
  const kustomization = (replicas) =>
    JSON.stringify({ resources: ["../base"], replicas: [{ name: "web", count: replicas }] });
  const at = ({ level, replicas, selfHeal }) => ({
    "argocd/apps.yaml": stream(
      application("east"),
      application("west"),
      application("south", { spec: { syncPolicy: { automated: { selfHeal } } } }),
    ),
    "apps/base/kustomization.yaml": JSON.stringify({ resources: ["all.yaml"] }),
    "apps/base/all.yaml": stream(deployment("web"), configMap("settings", { level })),
    "apps/east/kustomization.yaml": kustomization(replicas),
    "apps/west/kustomization.yaml": kustomization(2),
    "apps/south/kustomization.yaml": kustomization(2),
  });
  const { markdown } = await review(
    at({ level: "info", replicas: 2, selfHeal: false }),
    at({ level: "warn", replicas: 5, selfHeal: true }),
  );
  expect(markdown.match(/`[^*\n]* · from .*/g)?.sort()).toEqual([
    "`east` in `production` · from `apps/east/kustomization.yaml`",
    "`east`, `south` and `west` in `production` · from `apps/base/all.yaml`",
    "`south` in `production` · from `argocd/apps.yaml`",
  ]);
});

test("of a long line, only the stretch that differs is shown", async () => {
  const at = (word) => [configMap("a", { text: `${"x".repeat(600)} ${word} ${"y".repeat(600)}` })];
  const { markdown } = await reviewObjects(at("before"), at("after"));
  expect(markdown).toMatch(/^\+text: x{1,30}…x{1,30} after y{1,30}…$/m);
});
