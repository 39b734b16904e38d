import { createHash } from "node:crypto";
import type { Plan } from "../../model/plan.ts";
import { script, style } from "./browser/main.ts?page";
import { pageOf } from "./page-of.ts";

/** The whole plan as one page. Its policy lets it run its own script and style, and nothing else: no request, no markup from text. */
export function renderHtml(plan: Plan): string {
  const policy = [
    "default-src 'none'",
    `script-src ${digestOf(script)}`,
    `style-src ${digestOf(style)}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  // With no "<" in it, the data can neither close its element nor open a comment.
  const data = JSON.stringify(pageOf(plan)).replaceAll("<", "\\u003c");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>wetdiff: ${plan.verdict}</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript. The Markdown and JSON reports do not.</noscript>
<script type="application/json" id="page">${data}</script>
<script>${script}</script>
</body>
</html>
`;
}

function digestOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
