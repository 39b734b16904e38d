import { isCrd } from "../../kubernetes/identity.ts";
import type { ApplicationChange, ObjectChange } from "../../model/application-change.ts";
import { survives } from "../../queries/plan.ts";
import { groupBy } from "../../support/memo.ts";
import { withoutEnvironment } from "../../support/own-name.ts";
import { applicationsOf, type ChangeTarget, takesChartRelease } from "../groups/targets.ts";
import { type Block, bullets, type Line, type Room, section } from "./blocks.ts";
import { fateWords } from "./consequences.ts";
import { appsAndEnvironments, enumerated, FEW, joinLines, kindAndName, nameList, overflowing } from "./phrases.ts";

/** Kinds whose loss takes data or other objects with it, the most serious first. */
const STATEFUL = [
  "Namespace",
  "CustomResourceDefinition",
  "PersistentVolumeClaim",
  "PersistentVolume",
  "StatefulSet",
  "Secret",
];
const IN_VIEW = 6;
const KINDS_NAMED = 10;

/** The Applications and objects that leave git, the stateful first: those that go, and then those that stay. */
export function removalsSection(
  applications: readonly ApplicationChange[],
  targets: readonly ChangeTarget[],
  room: Room,
): Block[] {
  const objects = targets.filter(({ app, object }) => object.change === "removed" && app.status !== "removed");
  const apps = applications.filter(({ status }) => status === "removed");
  const linesWhere = (stays: boolean): Line[] => {
    const own = apps.flatMap((app) => {
      const resources = app.resources.filter((object) => survives(object) === stays);
      return resources.length > 0 || survives(app) === stays ? [{ ...app, resources }] : [];
    });
    const noteOn = (app: ApplicationChange): string =>
      stays ? stayingNote(app) : fateNote(app.resources.find(({ fate }) => fate) ?? app);
    return [
      ...[...groupBy(own, noteOn)].flatMap(([note, alike]) =>
        applicationLines(alike, room).map((line) => [...line, note]),
      ),
      ...objectLines(
        objects.filter(({ object }) => survives(object) === stays),
        room,
      ),
    ];
  };
  return [
    ...section("Removed", inventory(linesWhere(false), room)),
    ...section("Out of git, but not deleted", inventory(linesWhere(true), room)),
  ];
}

function objectLines(objects: readonly ChangeTarget[], room: Room): Line[] {
  const fates = groupBy(objects, ({ object, branch }) => `${kindAndName(object)} ${fateNote(object)} ${branch}`);
  const alike = groupBy(fates.values(), (own) =>
    JSON.stringify(own.map(({ app, object, branch }) => [app.instance, app.name, fateNote(object), branch])),
  );
  return [...alike.values()]
    .map((same) => same.flat().sort((a, b) => statefulRank(a.object) - statefulRank(b.object)))
    .sort((a, b) => statefulRank((a[0] as ChangeTarget).object) - statefulRank((b[0] as ChangeTarget).object))
    .map((own): Line => {
      const first = own[0] as ChangeTarget;
      const when =
        first.branch === undefined ? [fateNote(first.object)] : [", when promoted to ", { code: first.branch }];
      const names = nameList(
        own.map(({ object }) => kindAndName(object)),
        Math.min(room.names, KINDS_NAMED * 2),
      );
      return [...names, " from ", ...appsAndEnvironments(applicationsOf(own)), ...when];
    });
}

/** New and repaired Applications, by what they hold. Their objects' bodies are in the full report. */
export function additionsSection(applications: readonly ApplicationChange[], room: Room): Block[] {
  const added = applications.filter(isNew);
  const repaired = applications.filter(({ status, reason }) => status === "changed" && reason !== undefined);
  return [
    ...section(
      "New",
      inventory(
        [
          ...applicationLines(
            added.filter(({ sameAs }) => !sameAs),
            room,
          ),
          ...copyLines(added, room),
        ],
        room,
      ),
    ),
    ...section("Repaired (the base does not render)", inventory(applicationLines(repaired, room), room)),
  ];
}

/** The objects that a chart's new release brings. Nobody wrote them here, and their diffs may be collapsed or cut. */
export function newObjectBlocks(targets: readonly ChangeTarget[], room: Room): Block[] {
  const added = targets.filter(
    ({ app, object, branch }) =>
      object.change === "added" &&
      object.hunks.length > 0 &&
      !isCrd(object) &&
      branch === undefined &&
      takesChartRelease(app),
  );
  const lines = [...groupBy(added, ({ app }) => app.charts?.[0]?.name)].map(([code, own]): Line => {
    const objects = new Map(own.map(({ object }) => [kindAndName(object), object]));
    return [{ strong: "New" }, ...(code ? [" in ", { code }] : []), ": ", ...byKind([...objects.values()], true)];
  });
  return inventory(lines, room);
}

/** New Applications that are copies of existing ones, with what sets them apart. */
function copyLines(apps: readonly ApplicationChange[], room: Room): Line[] {
  const copies = apps.filter(({ sameAs }) => sameAs);
  // A new Argo CD instance has many copies, each with the name of its original.
  const originalOf = ({ name, sameAs }: ApplicationChange): string =>
    JSON.stringify({ ...sameAs, name: sameAs?.name === name ? "" : sameAs?.name });
  return [...groupBy(copies, originalOf).values()].map((own) => {
    const { name = "", environment, except = [] } = own[0]?.sameAs ?? {};
    const original =
      name === own[0]?.name && environment !== undefined ? ["in ", { code: environment }] : [{ code: name }];
    const differences = except.map(({ change, fields, ...object }): Line => {
      const places = fields.filter(Boolean);
      const how = change === "changed" ? [] : [change === "added" ? " (only here)" : " (not here)"];
      return [{ code: kindAndName(object) }, ...how, ...(places.length > 0 ? [" at ", ...nameList(places, 3)] : [])];
    });
    const but = except.length > 0 ? [", except ", ...enumerated(differences, Math.min(room.names, KINDS_NAMED))] : [];
    return [...namedApplications(own, room), ": the same as ", ...original, ...but];
  });
}

function namedApplications(apps: readonly ApplicationChange[], room: Room): Line {
  const names = nameList(
    apps.map(({ name }) => name),
    Math.min(room.names, 10 * FEW),
  );
  const environments = nameList(apps.map(({ environment }) => environment));
  return [{ strong: apps.length > 1 ? "Applications" : "Application" }, " ", ...names, " in ", ...environments];
}

function isNew({ status, reason, resources }: ApplicationChange): boolean {
  const isFoldedWhole = resources.some(({ folds }) => folds.some((fold) => fold.reason === "whole-application"));
  return status === "added" || (status === "changed" && reason === undefined && isFoldedWhole);
}

function inventory(lines: readonly Line[], room: Room): Block[] {
  return overflowing(lines, {
    inView: IN_VIEW,
    room,
    draw: bullets,
  });
}

function applicationLines(apps: readonly ApplicationChange[], room: Room): Line[] {
  const contentOf = (app: ApplicationChange): string =>
    app.resources
      .map((object) => `${object.kind} ${withoutEnvironment(object.name, app.environment).replaceAll(app.name, "")}`)
      .join();
  return [...groupBy(apps, contentOf).values()].map((own) => {
    const objects = (own[0] as ApplicationChange).resources;
    const isNamedAlike = own.every(({ resources }) =>
      resources.every(({ name }, index) => name === objects[index]?.name),
    );
    return joinLines([namedApplications(own, room), byKind(objects, isNamedAlike)], ": ");
  });
}

function byKind(objects: readonly ObjectChange[], isNamedAlike: boolean): Line {
  const kinds = groupBy(
    objects.toSorted((a, b) => statefulRank(a) - statefulRank(b)),
    ({ kind }) => kind,
  );
  const parts = [...kinds].map(([kind, own]): Line => {
    const [only] = own;
    return only && own.length === 1 && isNamedAlike
      ? [{ code: kindAndName(only) }]
      : [`${own.length} `, { code: kind }];
  });
  return enumerated(parts, KINDS_NAMED);
}

/** A plain deletion needs no words under the heading "Removed". */
function fateNote({ fate, effects = [] }: Partial<Pick<ObjectChange, "fate" | "effects">>): string {
  if (!fate) return effects.some(({ type }) => type === "left-running") ? ", not pruned automatically" : "";
  if (survives({ fate })) return `, because ${fate.reason}`;
  return fate.certain && fate.type !== "recreated" ? "" : `, which ${fateWords(fate)}`;
}

function stayingNote(app: ApplicationChange): string {
  return survives(app) ? "" : " (the Application itself is deleted)";
}

export function statefulRank({ kind }: ObjectChange): number {
  return STATEFUL.includes(kind) ? STATEFUL.indexOf(kind) : STATEFUL.length;
}
