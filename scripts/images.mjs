// Makes the README's pictures, docs/images/comment.png and report.png, from the demo.
import fs from "node:fs";
import path from "node:path";
import { planExample } from "./demo/plan.mjs";
import { ROOT } from "./paths.mjs";
import { providePrograms } from "./setup/index.mjs";
import { installPackages } from "./setup/packages.mjs";
import { CHROMIUM, RENDERERS } from "./setup/programs.mjs";

await installPackages();
for (const problem of await providePrograms([...RENDERERS, CHROMIUM])) console.error(problem);
const [{ launchBrowser }, { default: MarkdownIt }] = await Promise.all([
  import("./setup/browser.mjs"),
  import("markdown-it"),
]);

const browser = await launchBrowser();
try {
  await photograph("comment.png", commentPage(report("markdown")), { width: 900, height: 100, fullPage: true });
  await photograph("report.png", report("html"), { width: 1200, height: 1560, fullPage: false });
} finally {
  await browser.close();
}

function report(format) {
  const { status, stdout, stderr } = planExample(["--format", format], { encoding: "utf8" });
  if (status !== 0) throw new Error(`The demo did not pass.\n${stderr}${stdout}`);
  return stdout;
}

async function photograph(name, html, { fullPage, ...viewport }) {
  const page = await browser.newPage({ viewport, deviceScaleFactor: 1.5, colorScheme: "light" });
  await page.setContent(html);
  await page.screenshot({ path: path.join(ROOT, "docs/images", name), fullPage });
}

/** The comment in GitHub's style, which also colours the lines of a diff. */
function commentPage(markdown) {
  const style = fs.readFileSync(path.join(ROOT, "node_modules/github-markdown-css/github-markdown-light.css"), "utf8");
  const tokens = { "+": "pl-mi1", "-": "pl-md", "@": "pl-mdr", "#": "pl-c" };
  const renderer = new MarkdownIt({
    html: true,
    breaks: true,
    highlight: (code, language) =>
      language === "diff" &&
      code.replace(/.+/g, (line) => `<span class="${tokens[line[0]] ?? ""}">${renderer.utils.escapeHtml(line)}</span>`),
  });
  const frame = "margin: 8px; padding: 16px; border: 1px solid #d1d9e0; border-radius: 6px; font-size: 14px";
  return `<!doctype html><style>${style}</style><div class="markdown-body" style="${frame}">${renderer.render(markdown)}</div>`;
}
