import { expect, test } from "vitest";
import { application, configMap, occurrences, review, secret, stream } from "../support/review.ts";

const filler = Object.fromEntries([..."bcdefghijk"].map((letter) => [`key-${letter}`, `plain ${letter}`]));
const settings = (mode: string, far = {}) => configMap("settings", { a: mode, ...filler, ...far });

test("the plan holds a changed object whole, once for all Applications that have it", async () => {
  const apps = ["one", "two", "three"].map((name) => application(name, { path: "apps/web" }));
  const objects = (mode: string) => stream({ ...settings(mode), metadata: { name: "settings", namespace: "shop" } });
  const { plan, app } = await review(
    { "argocd/all.yaml": stream(...apps), "apps/web/all.yaml": objects("on") },
    { "apps/web/all.yaml": objects("later") },
  );
  const [large] = app("two").resources;
  expect(large.diff).not.toContain("plain k");
  expect(plan.fullDiffs![large.fullDiff!]).toMatch(/^\+ {2}a: later\n[^]* plain k\n/m);
  expect(occurrences(JSON.stringify(plan), "plain k")).toBe(1);
});

test("far from the change, the Application's own secret values are hidden, and so are those of an untouched one", async () => {
  const [own, other, weak] = ["hunter2", "Walrus9Quartz2Heron", "swordfish"];
  const far = { x: `connect with ${own}`, y: other, "z-password": weak, zz: "ordinary" };
  const objects = (mode: string) => stream(settings(mode, far), secret("own", { stringData: { password: own } }));
  const { plan } = await review(
    {
      "argocd/all.yaml": stream(application("web"), application("db")),
      "apps/web/all.yaml": objects("on"),
      "apps/db/all.yaml": stream(secret("db", { stringData: { token: other, password: weak } })),
    },
    { "apps/web/all.yaml": objects("later") },
  );
  const [text] = Object.values(plan.fullDiffs!);
  expect(occurrences(text, "(hidden)")).toBe(3);
  expect(text).toContain("zz: ordinary");
  for (const value of [own, other, weak]) expect(JSON.stringify(plan)).not.toContain(value);
});
