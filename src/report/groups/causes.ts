import type { ApplicationChange } from "../../model/application-change.ts";
import { groupBy, memoize } from "../../support/memo.ts";
import { applicationsOf, type ChangeTarget, isApplication } from "./targets.ts";

const DATA_FILE = /\.(?:ya?ml|json|\w+sonnet)$/;

/** Gives a function that names the edited files which caused a change to some of these objects, the likeliest first. */
export function causeFinder(all: readonly ChangeTarget[]): (targets: readonly ChangeTarget[]) => string[] {
  const readers = readersByFile(applicationsOf(all), ({ causes = [] }) => causes);
  const sourceFiles = new Set(all.map(({ object }) => object.file));
  return (targets) => {
    const rendered = targets.filter(({ object }) => !isApplication(object));
    // Where objects change along with their Application, they are what the group is about.
    const subjects = rendered.length > 0 ? rendered : targets;
    const own = new Set(subjects.map(({ object }) => object.file));
    const byApp = groupBy(subjects, ({ app }) => app);
    let files = readersByFile(byApp.keys(), (app) => byApp.get(app)?.[0]?.object.causes ?? app.causes ?? []);

    const keepOnly = (isLikely: (file: string, apps: ApplicationChange[]) => boolean): void => {
      const kept = new Map([...files].filter(([file, apps]) => isLikely(file, apps)));
      if (new Set([...kept.values()].flat()).size === byApp.size) files = kept;
    };
    // Each filter is applied only if every Application still has a file afterwards.
    keepOnly((file) => own.has(file) || !sourceFiles.has(file));
    keepOnly((file, apps) => apps.length === readers.get(file)?.length);
    keepOnly((_, apps) => apps.length === byApp.size);

    const rank = (file: string): number => [own.has(file), DATA_FILE.test(file), true].indexOf(true);
    return [...files.keys()].sort((a, b) => rank(a) - rank(b));
  };
}

function readersByFile(
  apps: Iterable<ApplicationChange>,
  filesOf: (app: ApplicationChange) => readonly string[],
): Map<string, ApplicationChange[]> {
  const readers = new Map<string, ApplicationChange[]>();
  for (const app of apps) for (const file of filesOf(app)) memoize(readers, file, () => []).push(app);
  return readers;
}
