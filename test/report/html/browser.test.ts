import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { expectTexts, texts, useBrowser } from "./page.ts";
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

const open = useBrowser();
const expectCards = (page: Page, ...names: string[]) =>
  expectTexts(
    page,
    ".card > summary strong",
    names.map((name) => `shop/${name}`),
  );

test("the matrix has a row for each Application across its environments, and unchanged rows on request", async () => {
  const page = await open(SHOP);
  expect(await texts(page, "#matrix > .panel thead a")).toEqual(ENVIRONMENTS);
  expect(await texts(page, "tbody th:visible")).toEqual(["mail", "web"]);
  expect(await page.locator("#matrix > .panel tbody tr:last-child td .entry").allTextContents()).toEqual([
    "unchanged",
    "changed~1",
    "changed~1 −1",
  ]);
  await page.getByText("1 other Application").click();
  await expectTexts(page, "tbody th:visible", ["mail", "web", "idle"]);
});

test("says no change only where that is known", async () => {
  const unknown = plan([
    app("idle", "staging"),
    { ...app("web", "staging"), status: "skipped" },
    { ...app("mail", "staging"), status: "changed", withheld: { added: 0, changed: 2, removed: 0 } },
  ]);
  await expectTexts(await open(unknown), ".empty", ["The objects of 2 Applications are unknown or private."]);
  await expectTexts(await open(SHOP, "#app=main/argocd/idle-staging"), ".empty", ["No object changes."]);
  await expectTexts(await open(SHOP, "#kind=Service"), "thead small", ["no match", "1 changing", "no match"]);
});

test("new findings are open and old ones folded; removals lead, and an equal change is shown once", async () => {
  const page = await open(SHOP);
  expect(await texts(page, ".finding:visible > p")).toEqual(["The selector cannot change."]);
  expect(await texts(page, "#removed strong, .card > summary strong")).toEqual(["shop/flags", "shop/web", "shop/mail"]);
  expect(await page.locator(".card:first-child .environment").allTextContents()).toEqual(["staging", "production"]);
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
  expect(await page.locator("#files pre").textContent()).toBe(
    files.map((file) => `${file}: read by no Application`).join("\n"),
  );
});

test("changed lines stand side by side with the changed words marked, or in one column", async () => {
  const page = await open(SHOP, "#app=main/argocd/web-staging");
  const boxes = () => Promise.all(["del", "ins"].map(async (tag) => (await page.locator(tag).boundingBox())!));
  expect(await texts(page, "mark")).toEqual(["2.3.1", "2.4.0"]);
  expect(await texts(page, ".number")).toEqual(["9", "9", "10", "10"]);
  const [left, right] = await boxes();
  expect([right.y, right.x > left.x]).toEqual([left.y, true]);
  await page.getByRole("button", { name: "Side by side" }).click();
  const [upper, lower] = await boxes();
  expect([lower.x, lower.y > upper.y]).toEqual([upper.x, true]);
});

test("search looks in names and diffs, and combines with the filters", async () => {
  const page = await open(SHOP);
  await page.getByRole("searchbox").fill("WINTER production");
  await expectCards(page);
  await expectTexts(page, "#removed strong", ["shop/flags"]);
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
  await page.locator("#matrix > .panel tbody tr:last-child td:last-child a").click();
  await expectCards(page, "flags", "web");
  const link = await page.getByTitle("Link to this object").last().getAttribute("href");
  expect(link).toBe("#app=main/argocd/web-production&object=Deployment/shop/web");
  await expectCards(await open(SHOP, link!), "web");
  await page.goBack();
  await expectCards(page, "web", "mail");
});

test("the keyboard steps through changes, folds, searches and clears", async () => {
  const page = await open(SHOP);
  for (const key of ["j", "j", "k", "Enter"]) await page.keyboard.press(key);
  expect(await texts(page, ".card:not([open]) strong")).toEqual(["shop/web"]);
  await page.keyboard.type("/port");
  await expectCards(page, "mail");
  for (const key of ["Escape", "Escape"]) await page.keyboard.press(key);
  await expectCards(page, "web", "mail");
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
  expect(await page.getByRole("status").innerText()).toBe("5,000 edits in 5,000 Applications");
  expect(await page.locator("*").count()).toBeLessThan(3000);
  await page.locator(".card").nth(19).scrollIntoViewIfNeeded();
  await page.locator(".card").nth(30).waitFor();
  await page.getByRole("searchbox").fill("value-4999.");
  await expectCards(page, "map-4999");
  const more = page.locator(".diff + .more:visible");
  while ((await more.count()) > 0) await more.click();
  expect(await page.locator("ins").last().innerText()).toBe("key-999: value-4999.");
});
