import type { Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import type { Plan } from "../../../src/model/plan.ts";
import { renderMarkdown } from "../../../src/report/markdown/index.ts";
import { application, claim, configMap, deployment, FINALIZER, options, planOf, yaml } from "../../checks/fleet.ts";
import { expectTexts, texts, useBrowser } from "./page.ts";
import { app, plan, resource } from "./plans.ts";

// What a reviewer does with the report, mostly on the plans of real pull requests.

const open = useBrowser();
const SHOPS = [..."abcdefghijkl"].map((letter) => `shop-${letter}`);
const inEnvironment = (env: string, more = {}) => ({ labels: { env }, ...more });
const variables = Array.from({ length: 30 }, (_, n) => ({ name: `SETTING_${n}`, value: "on" }));
const web = (name: string, tag: string, spec = {}) =>
  yaml(deployment(name, { container: { env: variables, image: `example.com/web:${tag}` }, ...spec }));

/** Twelve shops in production and one in staging get a new image. The last in production is also scaled. */
let bump: Plan;
/** One Application's selector changes, and two others are removed, with claims. */
let harm: Plan;

beforeAll(async () => {
  const files = (tag: string) =>
    Object.fromEntries([...SHOPS, "trial"].map((name) => [`apps/${name}/web.yaml`, web(name, tag)]));
  const apps = [
    ...SHOPS.map((name) => application(name, {}, inEnvironment("production"))),
    ...["trial", "idle"].map((name) => application(name, {}, inEnvironment("staging"))),
  ];
  bump = await planOf(
    { "argocd/all.yaml": yaml(...apps), "apps/idle/map.yaml": yaml(configMap("idle")), ...files("1.0") },
    { ...files("1.1"), "apps/shop-l/web.yaml": web("shop-l", "1.1", { replicas: 5 }), "notes/plan.yaml": "a: b\n" },
  );
});

beforeAll(async () => {
  const doomed = (name: string) => application(name, {}, { finalizers: [FINALIZER] });
  const selector = { matchLabels: { app: "web", tier: "front" } };
  harm = await planOf(
    {
      "argocd/web.yaml": yaml(application("web")),
      "argocd/old.yaml": yaml(doomed("cart"), doomed("orders")),
      "apps/web/all.yaml": `${yaml(configMap("web"))}---\n${web("web", "1.0")}`,
      "apps/cart/all.yaml": yaml(configMap("cart"), claim("baskets", options("Delete=false"))),
      "apps/orders/all.yaml": yaml(configMap("orders"), claim("ledger")),
    },
    {
      "argocd/old.yaml": null,
      "apps/web/all.yaml": `${yaml(configMap("web", { mode: "off" }))}---\n${web("web", "1.0", { selector, labels: { tier: "front" } })}`,
    },
  );
});

const topOf = async (page: Page, selector: string) => (await page.locator(selector).first().boundingBox())!.y;
const focusedText = (page: Page) => page.evaluate(() => document.activeElement?.textContent);
const isInWindow = (page: Page, selector: string) =>
  page
    .locator(selector)
    .evaluateAll(
      (all) =>
        all.length > 0 &&
        all
          .map((each) => each.getBoundingClientRect())
          .every((box) => box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth),
    );

test("filtered to an environment, a shared edit stands once, after the Application that differs", async () => {
  const page = await open(bump, "#env=production");
  expect(await page.getByRole("status").innerText()).toBe("2 edits in 12 Applications");
  expect(await texts(page, ".card .reach")).toEqual(["1 Application", "12 Applications"]);
  expect(await page.locator(".card > summary").first().innerText()).toMatch(
    /differs from the rest\s+Deployment shop\/shop-l/,
  );
  expect(await texts(page, "#matrix thead small")).toEqual(["12 changing"]);
});

test("among hundreds with no result, the Applications that change are on the first screen", async () => {
  const environments = Array.from({ length: 12 }, (_, n) => `region-${n}`);
  const skipped = Array.from({ length: 300 }, (_, n) => ({
    ...app(`app-${n}`, environments[n % 12]),
    status: "skipped" as const,
    reason: "Offline.",
  }));
  const changing = ["x", "y", "z"].map((name) => app(name, "region-11", [resource("ConfigMap", name, "+a: b\n")]));
  const page = await open({ ...plan([...skipped, ...changing]), environments });
  expect(await texts(page, "#matrix h2 small")).toEqual(["3 changing"]);
  expect(await texts(page, "#matrix tbody th:visible")).toEqual(["x", "y", "z"]);
  expect(await isInWindow(page, ".entry.changed")).toBe(true);
});

test("a blocker's link leads to its object with the line marked, and the keyboard copies its accept line", async () => {
  const page = await open(harm);
  await page.locator(".finding", { hasText: "immutable-field" }).locator(".target").click();
  await expectTexts(page, ".card > summary .title", ["Deployment shop/web"]);
  expect(await page.locator(".marked .code").textContent()).toBe("      tier: front");
  expect(await isInWindow(page, ".marked")).toBe(true);

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.locator(".finding .target").focus();
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  await expectTexts(page, ".copyable button", ["Copied"]);
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("wetdiff-allow: immutable-field web");
});

test("removals are a list: claims first, each Application once, and survivors marked", async () => {
  const page = await open(harm, "#change=removed");
  expect(await texts(page, "#removed li > :is(.badge, .title)")).toEqual(
    [
      ["removed", "PersistentVolumeClaim shop/ledger"],
      ["kept", "PersistentVolumeClaim shop/baskets"],
      ["removed", "Application cart"],
      ["removed", "Application orders"],
      ["removed", "ConfigMap shop/cart"],
      ["removed", "ConfigMap shop/orders"],
    ].flat(),
  );
  expect(await page.locator(".card").count()).toBe(0);
});

test.each(["#env=staging", "#app=main/argocd/trial"])(
  "at %s a diff expands to the whole object, and back",
  async (hash) => {
    const page = await open(bump, hash);
    const shown = async () => (await texts(page, ".right .code")).join("\n");
    expect(await shown()).not.toContain("SETTING_7");
    await page.getByText("Show the whole object").press("Enter");
    expect(`${await shown()}\n`).toBe(web("trial", "1.1"));
    await page.keyboard.press("Enter");
    expect(await shown()).not.toContain("SETTING_7");
  },
);

test("switching the layout keeps the focus, the folds and the position", async () => {
  const edit = (n: number) => resource("ConfigMap", `map-${n}`, `-a: ${n}\n-b: ${n}\n+a: new ${n}\n+b: new ${n}\n`);
  const page = await open(
    plan([
      app(
        "web",
        "staging",
        Array.from({ length: 15 }, (_, n) => edit(n)),
      ),
    ]),
  );
  for (const key of ["j", "Enter", ..."jjjjjj"]) await page.keyboard.press(key);
  const state = async () => [
    await focusedText(page),
    await texts(page, ".card:not([open]) strong"),
    Math.round(await topOf(page, "summary:focus")),
  ];
  const before = await state();
  await page.keyboard.press("s");
  expect(await topOf(page, "ins:visible")).toBeGreaterThan(await topOf(page, "del:visible"));
  expect(await state()).toEqual(before);
  expect(before[1]).toEqual(["shop/map-0"]);
});

test("Show more hands the focus to what it adds, and Back finds all as it was left", async () => {
  const page = await open(bump);
  await page.locator(".card > summary").first().click();
  await page.locator("#matrix > .panel > .more").click();
  await page.locator("#matrix > .panel > .more").press("Enter");
  expect(await focusedText(page)).toMatch(/^trial/);

  await page.locator(".card[open] .target").last().focus();
  const state = async () => [
    await focusedText(page),
    await texts(page, ".card:not([open]) strong, #matrix tbody th:visible"),
    await page.evaluate(() => scrollY),
  ];
  const before = await state();
  await page.keyboard.press("Enter");
  await page.locator(".application").waitFor();
  await page.evaluate(() => history.back());
  await expect.poll(state, { timeout: 30_000 }).toEqual(before);
  expect(before[2]).toBeGreaterThan(0);
});

test("at 390 px the diffs are in one column, and nothing lies outside the window", async () => {
  const page = await open(bump, "", 390);
  const [removed, added] = await Promise.all(
    ["del", "ins"].map((tag) => page.locator(`.card:last-child ${tag}`).boundingBox()),
  );
  expect([added!.x, added!.y > removed!.y, added!.height]).toEqual([removed!.x, true, 20]);
  const rights = await page
    .locator(".entry:visible, td:visible")
    .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().right));
  // Firefox's scroll bar takes some of the width.
  const [needed, given] = await page
    .locator("html")
    .evaluate(({ scrollWidth, clientWidth }) => [scrollWidth, clientWidth]);
  expect(Math.max(...rights, needed)).toBe(given);
  expect(await page.locator("#matrix tbody tr").first().innerText()).toMatch(/shop-a\s+production\s+changed/);
});

test("search finds an edited file, whether or not it is read, and an unchanged Application", async () => {
  const page = await open(bump);
  await page.getByRole("searchbox").fill("apps/shop-c/web.yaml");
  await expectTexts(page, ".card > summary strong", ["shop/shop-c"]);
  await page.getByRole("searchbox").fill("notes/plan");
  await expectTexts(page, "#files pre:visible", ["notes/plan.yaml: read by no Application"]);
  await page.getByRole("searchbox").fill("idle");
  await expectTexts(page, ".entry:visible", ["unchanged"]);
});

test("the report has the comment's tables, and its own counts equal the comment's", async () => {
  for (const shown of [bump, harm]) {
    const [page, comment] = [await open(shown), renderMarkdown(shown).replace(/[`*\\]/g, "")];
    expect(comment).toContain(await page.locator("h1").innerText());
    const rows = await page
      .locator("#overview tbody tr")
      .evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.lastChild?.textContent ?? "")));
    const inComment = comment
      .split("\n")
      .filter((line) => line.startsWith("|") && !/^\|\s*(?:Environment|Version of|:?-)/.test(line));
    expect(rows).toEqual(
      inComment.map((line) =>
        line
          .split("|")
          .slice(1, -1)
          .map((cell) => cell.trim()),
      ),
    );
    expect(rows.flat()).toContain("syncs on merge");

    // These the page counts for itself.
    const countOf = (text: string, pattern: RegExp) =>
      [...text.matchAll(pattern)].reduce((sum, [, n]) => sum + Number(n), 0);
    const verdict = await page.locator("h1").innerText();
    const own = (await texts(page, "h2 small")).join("; ");
    expect(countOf(own, /(\d+) changing/g)).toBe(countOf(verdict, /(\d+) Applications? (?:changes?|are removed)/g));
    for (const pattern of [/(\d+) blocker/g, /(\d+) warning/g])
      expect(countOf(own, pattern)).toBe(countOf(verdict, pattern));
    await page.locator("#matrix > .panel > .more").evaluate((more: HTMLElement) => [more.click(), more.click()]);
    const tallies = (await texts(page, ".entry .tally")).join(" ");
    const objects = rows.flatMap((cells) => (/sync|^$/.test(cells[3]) ? cells[2] : [])).join(" ");
    expect([/~(\d+)/g, /−(\d+)/g, /○(\d+)/g].map((sign) => countOf(tallies, sign))).toEqual(
      [/(\d+) changed/g, /(\d+) deleted/g, /(\d+) left running/g].map((words) => countOf(objects, words)),
    );
  }
});
