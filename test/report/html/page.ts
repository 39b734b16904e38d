import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchBrowser } from "../../../scripts/setup/browser.mjs";
import type { Plan } from "../../../src/model/plan.ts";
import { renderHtml } from "../../../src/report/html/index.ts";
import { temporaryFolder } from "../../support/files.ts";

/**
 * Starts a browser for this test file, and gives the function that opens a plan's report in it.
 * Every test then also holds that the page makes no request, and logs no error or breach of its policy.
 */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => void (browser = await launchBrowser(process.env.WETDIFF_BROWSER)));
  afterAll(() => browser.close());
  return async (shown: Plan, hash = "", width = 1280) => {
    const file = path.join(temporaryFolder(), "report.html");
    fs.writeFileSync(file, renderHtml(shown));
    const page = await browser.newPage({ colorScheme: "light", viewport: { width, height: 800 } });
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
  };
}

export const texts = (page: Page, selector: string) => page.locator(selector).allInnerTexts();

export const expectTexts = (page: Page, selector: string, expected: unknown[]) =>
  expect.poll(() => texts(page, selector), { timeout: 30_000 }).toEqual(expected);
