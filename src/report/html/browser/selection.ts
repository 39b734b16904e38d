import { memoize } from "../../../support/memo.ts";
import type { Page, PageApplication, PageChange, PageFinding } from "../page.ts";
import type { PageView } from "./view.ts";

/** The part of the plan that passes the filters. */
export interface FilteredPage {
  /** For the matrix, which keeps the others in sight while one Application is open. */
  readonly applications: ReadonlyMap<PageApplication, readonly PageChange[]>;
  readonly changes: readonly PageChange[];
  readonly findings: readonly PageFinding[];
}

export function filterPage(page: Page, view: PageView): FilteredPage {
  const words = view.q.toLowerCase().split(/\s+/).filter(Boolean);
  const lowered = new Map<string, string>();
  const hasWords = (...texts: readonly string[]): boolean =>
    words.every((word) => texts.some((text) => memoize(lowered, text, () => text.toLowerCase()).includes(word)));
  const passes = (chosen: string, value: string): boolean => chosen === "" || chosen === value;

  const applications = new Map<PageApplication, PageChange[]>();
  for (const app of page.applications) {
    const isWanted = passes(view.env, app.environment) && !view.kind && passes(view.change, app.status);
    if (isWanted && hasWords(app.id, app.environment)) applications.set(app, []);
  }
  const changes = page.changes.filter((change) => {
    const app = applicationOf(page, change);
    if (!passes(view.env, app.environment) || !passes(view.kind, change.kind)) return false;
    if (!passes(view.change, change.change)) return false;
    if (!hasWords(app.id, app.environment, change.id, ...change.remarks, page.diffs[change.diff] ?? "")) return false;
    memoize(applications, app, () => []).push(change);
    return passes(view.app, app.id) && passes(view.object, change.id);
  });
  const findings = page.findings.filter((finding) => {
    const owners = finding.applications.flatMap((index) => page.applications[index] ?? []);
    const isWanted =
      owners.length === 0 || owners.some((app) => passes(view.env, app.environment) && passes(view.app, app.id));
    return isWanted && hasWords(finding.rule, ...finding.messages, ...finding.places, ...owners.map(({ id }) => id));
  });
  return { applications, changes, findings };
}

export function applicationOf(page: Page, change: PageChange): PageApplication {
  return page.applications[change.application] as PageApplication;
}
