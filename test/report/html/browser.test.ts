import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../../../scripts/setup/browser.mjs";
import type { Plan } from "../../../src/model/plan.ts";
import { renderHtml } from "../../../src/report/html/index.ts";
import { temporaryFolder } from "../../support/files.ts";
import { app, ENVIRONMENTS, finding, plan, resource } from "./plans.ts";

const image = resource(
  "Deployment",
  "web",
  "@@ -9,2 +9,2 @@ containers[web]\n name: web\n-image: shop/web:2.3.1\n+image: shop/web:2.4.0\n",
);
const SHOP = plan(
  [
    app("web", "development"),
    app("web", "staging", [image]),
    app("web", "production", [
      { ...image, diff: image.diff.replace("-9,2 +9,2", "-12,2 +12,2") },
      resource("ConfigMap", "flags", "@@ -1,1 +0,0 @@\n-banner: winter\n", "removed"),
    ]),
    app("mail", "staging", [resource("Service", "mail", "@@ -0,0 +1,1 @@\n+port: 25\n", "added")]),
    app("idle", "staging"),
  ],
  [finding(), finding({ rule: "hook-order", message: "An old fault.", new: false, blocking: false })],
);

let browser: Browser;
beforeAll(async () => void (browser = await launchBrowser()));
afterAll(() => browser.close());

/** Every test also holds that the page makes no request, and logs no error or breach of its policy. */
async function open(shown: Plan, hash = "") {
  const file = path.join(temporaryFolder(), "report.html");
  fs.writeFileSync(file, renderHtml(shown));
  const page = await browser.newPage({ colorScheme: "light" });
  const troubles: string[] = [];
  page.on("request", (request) => request.isNavigationRequest() || troubles.push(request.url()));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("pageerror", (error) => troubles.push(error.message));
  onTestFinished(async () => {
    await page.close();
    expect(troubles).toEqual([]);
  });
  await page.goto(pathToFileURL(file).href + hash);
  return page;
}

const texts = (page: Page, selector: string) => page.locator(selector).allInnerTexts();
const expectTexts = (page: Page, selector: string, expected: string[]) =>
  expect.poll(() => texts(page, selector), { timeout: 30_000 }).toEqual(expected);
const expectCards = (page: Page, ...names: string[]) =>
  expectTexts(
    page,
    ".card > summary strong",
    names.map((name) => `shop/${name}`),
  );

test("the matrix has a row for each Application across its environments, and unchanged rows on request", async () => {
  const page = await open(SHOP);
  expect(await texts(page, "thead a")).toEqual(ENVIRONMENTS);
  expect(await texts(page, "tbody th")).toEqual(["mail", "web"]);
  expect(await page.locator("tbody tr:last-child td .entry").allTextContents()).toEqual([
    "unchanged",
    "changed~1",
    "changed~1 −1",
  ]);
  await page.getByText("Show 1 unchanged row").click();
  await expectTexts(page, "tbody th", ["idle", "mail", "web"]);
});

test("says no change only where that is known", async () => {
  const unknown = plan([
    app("idle", "staging"),
    { ...app("web", "staging"), status: "skipped" },
    { ...app("mail", "staging"), status: "changed", withheld: { added: 0, changed: 2, removed: 0 } },
  ]);
  await expectTexts(await open(unknown), ".empty", ["The objects of 2 Applications are unknown or private."]);
  await expectTexts(await open(SHOP, "#app=main/argocd/idle-staging"), ".empty", ["No object changes."]);
  await expectTexts(await open(SHOP, "#kind=Service"), "thead small", ["no match", "1 affected", "no match"]);
});

test("new findings are open and old ones folded; removals lead, and an equal change is shown once", async () => {
  const page = await open(SHOP);
  expect(await texts(page, ".finding:visible > p")).toEqual(["The selector cannot change."]);
  await expectCards(page, "flags", "web", "mail");
  expect(await page.locator(".card:nth-child(2) .environment").allTextContents()).toEqual(["staging", "production"]);
});

test("one message from many files is one finding, and no place or unread file is left out", async () => {
  const files = Array.from({ length: 30 }, (_, n) => `file-${n}.yaml`);
  const page = await open({
    ...plan(
      [],
      files.map((file) => finding({ file })),
    ),
    unreadFiles: files,
  });
  expect(await page.locator(".finding pre").allTextContents()).toEqual([files.map((file) => `${file}:7`).join("\n")]);
  expect(await page.locator(".masthead pre").textContent()).toBe(files.join("\n"));
});

test("changed lines stand side by side with the changed words marked, or in one column", async () => {
  const page = await open(SHOP);
  const boxes = () =>
    Promise.all(["del", "ins"].map(async (tag) => (await page.locator(`.card:nth-child(2) ${tag}`).boundingBox())!));
  expect(await texts(page, "mark")).toEqual(["2.3.1", "2.4.0"]);
  expect(await texts(page, ".card:nth-child(2) .number")).toEqual(["9", "9", "10", "10"]);
  const [left, right] = await boxes();
  expect([right.y, right.x > left.x]).toEqual([left.y, true]);
  await page.getByRole("button", { name: "Side by side" }).click();
  await page.locator(".split").waitFor({ state: "detached" });
  const [upper, lower] = await boxes();
  expect([lower.x, lower.y > upper.y]).toEqual([upper.x, true]);
});

test("search looks in names and diffs, and combines with the filters", async () => {
  const page = await open(SHOP);
  await page.getByRole("searchbox").fill("WINTER production");
  await expectCards(page, "flags");
  await page.getByRole("button", { name: "Clear" }).click();
  await page.getByLabel("environment").selectOption("staging");
  await expectCards(page, "web", "mail");
  await page.getByLabel("change", { exact: true }).selectOption("added");
  await expectCards(page, "mail");
  await page.getByLabel("kind").selectOption("Deployment");
  await expectTexts(page, ".empty", ["No change passes the filters."]);
});

test("a cell opens its Application, and an object's link opens that object in a new tab", async () => {
  const page = await open(SHOP);
  await page.locator("tbody tr:last-child td:last-child a").click();
  await expectCards(page, "flags", "web");
  const link = await page.getByTitle("Link to this object").last().getAttribute("href");
  expect(link).toBe("#app=main/argocd/web-production&object=Deployment/shop/web");
  await expectCards(await open(SHOP, link!), "web");
  await page.goBack();
  await expectCards(page, "flags", "web", "mail");
});

test("the keyboard steps through changes, folds, searches and clears", async () => {
  const page = await open(SHOP);
  for (const key of ["j", "j", "j", "k", "Enter"]) await page.keyboard.press(key);
  expect(await texts(page, ".card:not([open]) strong")).toEqual(["shop/web"]);
  await page.keyboard.type("/port");
  await expectCards(page, "mail");
  for (const key of ["Escape", "Escape"]) await page.keyboard.press(key);
  await expectCards(page, "flags", "web", "mail");
  await page.keyboard.press("?");
  expect(await page.getByRole("dialog").innerText()).toContain("Next change");
});

test("it follows the system's light or dark, until told otherwise", async () => {
  const page = await open(SHOP);
  const isDark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 64);
  expect(await isDark()).toBe(false);
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await isDark()).toBe(true);
  await page.keyboard.press("t");
  expect(await isDark()).toBe(false);
});

test("users' text stays text", async () => {
  const attack = '</script><!--<script>console.log(1)</script><img src="x.png">\u2028';
  const hostile = plan(
    [app(attack, attack, [resource(attack, attack, `+${attack}`)])],
    [finding({ message: attack, file: attack, allowLine: attack })],
  );
  const page = await open({ ...hostile, notes: [attack], targetBranch: attack });
  expect(await page.locator("img, script").count()).toBe(2);
  expect(await page.locator("ins").textContent()).toBe(attack);
});

test("with 5,000 changed objects it draws only the first, and the last is still within reach", async () => {
  const lines = (n: number) =>
    Array.from({ length: n === 4999 ? 1000 : 10 }, (_, line) => `+key-${line}: value-${n}.\n`).join("");
  const apps = Array.from({ length: 5000 }, (_, n) =>
    app(`app-${n}`, "production", [resource("ConfigMap", `map-${n}`, lines(n))]),
  );
  const page = await open(plan(apps));
  expect(await page.getByRole("status").innerText()).toBe("5,000 objects");
  expect(await page.locator("*").count()).toBeLessThan(3000);
  await page.locator(".card").nth(19).scrollIntoViewIfNeeded();
  await page.locator(".card").nth(30).waitFor();
  await page.getByRole("searchbox").fill("value-4999.");
  await expectCards(page, "map-4999");
  const more = page.locator(".card > div > .more:visible");
  while ((await more.count()) > 0) await more.click();
  expect(await page.locator("ins").last().innerText()).toBe("key-999: value-4999.");
});
