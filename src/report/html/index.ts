import type { Plan } from "../../model/plan.ts";

/** The whole plan as one page that needs no network. */
export function renderHtml(plan: Plan): string {
  const text = JSON.stringify(plan, undefined, 2).replace(/[<&]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return `<!doctype html>\n<meta charset="utf-8">\n<title>wetdiff</title>\n<pre>${text}</pre>\n`;
}
