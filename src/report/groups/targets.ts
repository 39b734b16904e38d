import type { ApplicationChange, ObjectChange } from "../../model/application-change.ts";

/** One changed object of one Application. */
export interface ChangeTarget {
  readonly app: ApplicationChange;
  readonly object: ObjectChange;
  /** Set when it changes only once promoted to this branch. */
  readonly branch?: string;
}

/** Every changed object once. A child Application's changed spec is listed under the child, and not again under its parent. */
export function targetsOf(applications: readonly ApplicationChange[]): ChangeTarget[] {
  const idOf = (instance: string, { namespace, name }: { namespace: string; name: string }): string =>
    `${instance}/${namespace}/${name}`;
  const toldByItself = new Set(applications.filter((app) => app.specChange).map((app) => idOf(app.instance, app)));
  return applications.flatMap((app) => {
    const isTold = (object: ObjectChange): boolean =>
      isApplication(object) && toldByItself.has(idOf(app.instance, object));
    const { branch, resources = [] } = app.promotion ?? {};
    return [
      ...app.resources.filter((object) => !isTold(object) && !isSuperseded(object)).map((object) => ({ app, object })),
      ...(app.specChange ? [{ app, object: app.specChange }] : []),
      ...resources.filter((object) => !isSuperseded(object)).map((object) => ({ app, object, branch })),
    ];
  });
}

export function applicationsOf(targets: readonly ChangeTarget[]): ApplicationChange[] {
  return [...new Set(targets.map(({ app }) => app))];
}

/** Whether it takes another version of a chart that it only uses. */
export function takesChartRelease({ specChange, charts = [] }: ApplicationChange): boolean {
  return (
    charts.some(({ isDependency }) => isDependency) ||
    (specChange?.versions.some(({ type }) => type === "chart") ?? false)
  );
}

export function isApplication({ group, kind }: ObjectChange): boolean {
  return group === "argoproj.io" && kind === "Application";
}

export function isApplicationSet({ group, kind }: ObjectChange): boolean {
  return group === "argoproj.io" && kind === "ApplicationSet";
}

/** True for a removed object whose name's hash suffix changed. It is shown as an edit of the new one. */
export function isSuperseded({ change, folds }: ObjectChange): boolean {
  return change === "removed" && folds.some(({ reason }) => reason === "hash-suffix");
}
