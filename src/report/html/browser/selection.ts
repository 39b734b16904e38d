import { memoize } from "../../../support/memo.ts";
import type { Page, PageApplication, PageChange, PageFile, PageFinding, PageTarget } from "../page.ts";
import type { PageView } from "./view.ts";

/** The part of the plan that passes the filters. */
export interface FilteredPage {
  readonly applications: ReadonlySet<PageApplication>;
  readonly changes: readonly PageChange[];
  readonly findings: readonly PageFinding[];
  readonly files: readonly PageFile[];
}

export function filterPage(page: Page, view: PageView): FilteredPage {
  const words = view.q.toLowerCase().split(/\s+/).filter(Boolean);
  const lowered = new Map<string, string>();
  const hasWords = (...texts: readonly string[]): boolean =>
    words.every((word) => texts.some((text) => memoize(lowered, text, () => text.toLowerCase()).includes(word)));
  const passes = (chosen: string, value: string): boolean => chosen === "" || chosen === value;
  // Whoever asks what is removed also needs to see what leaves git and survives.
  const isChosen = (change: string): boolean =>
    passes(view.change, change) || (view.change === "removed" && change === "kept");
  const namesOf = (app: PageApplication): string[] => [app.id, app.environment, ...app.causes];

  const applications = new Set<PageApplication>();
  for (const app of page.applications) {
    const isWanted = passes(view.env, app.environment) && !view.kind && isChosen(app.status);
    if (isWanted && hasWords(...namesOf(app))) applications.add(app);
  }
  const changes = page.changes.filter((change) => {
    const app = applicationOf(page, change);
    if (!passes(view.env, app.environment) || !passes(view.kind, change.kind)) return false;
    if (!isChosen(change.change) || (change.isRepeat && view.app !== app.id)) return false;
    if (!hasWords(...namesOf(app), change.id, ...change.remarks, page.diffs[change.diff] ?? "")) return false;
    applications.add(app);
    return passes(view.app, app.id) && passes(view.object, change.id);
  });
  const findings = page.findings.filter((finding) => {
    const owners = finding.targets.map((target) => applicationOf(page, target));
    const isWanted =
      owners.length === 0 || owners.some((app) => passes(view.env, app.environment) && passes(view.app, app.id));
    const isAboutObject = finding.targets.some(
      (target) => applicationOf(page, target).id === view.app && target.object === view.object,
    );
    if (view.object && !isAboutObject) return false;
    return isWanted && hasWords(finding.rule, ...finding.messages, ...finding.places, ...owners.map(({ id }) => id));
  });
  return { applications, changes, findings, files: page.files.filter(({ path }) => hasWords(path)) };
}

export function applicationOf(page: Page, { application }: PageTarget): PageApplication {
  return page.applications[application] as PageApplication;
}
