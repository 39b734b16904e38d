import { posix } from "node:path";
import { readableText } from "../../git/readable-text.ts";
import type { ApplicationSource } from "../../model/argocd.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { isObject, type Json, type JsonObject, listAt, objectAt, stringAt, stringsIn } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import { isWithin } from "../../support/paths.ts";
import { tryParseManifests } from "../try-parse.ts";

// Reads what the Kargo Stages in a repository's plain manifests build, and where they write it. Nothing of theirs is run.

/** A place in a repository. */
interface Place {
  readonly repoURL: string;
  /** `HEAD` where the step checks out the commit that is being promoted. */
  readonly targetRevision: string;
  readonly path: string;
}

/** One `kustomize-build` or `helm-template` step of a Stage. */
export interface StageBuild {
  readonly stage: string;
  /** The files of the Stage and of the tasks that it uses. */
  readonly files: readonly string[];
  /** The step, as an Application's source. */
  readonly source: ApplicationSource;
  /** The file or folder that it writes. */
  readonly output: Place;
}

export interface Stages {
  readonly builds: readonly StageBuild[];
  /** The Applications whose `targetRevision` an `argocd-update` step sets. */
  readonly pinned: ReadonlySet<string>;
}

interface KargoObject {
  readonly object: JsonObject;
  readonly file: string;
}

interface Step {
  readonly uses: string | undefined;
  /** With the variables filled in. */
  readonly config: JsonObject;
  readonly file: string;
}

type Variables = ReadonlyMap<string, string>;

const GROUP = "kargo.akuity.io/";
const EXPRESSION = /\$\{\{\s*(.*?)\s*\}\}/g;
const bySnapshot = new WeakMap<Snapshot, Promise<Stages>>();

export function stagesIn(snapshot: Snapshot): Promise<Stages> {
  return memoize(bySnapshot, snapshot, async () => {
    const all = await kargoObjectsIn(snapshot);
    const stages = all
      .filter(({ object }) => object.kind === "Stage")
      .map((stage) => ({ stage, steps: stepsOf(stage, all) }));
    return {
      builds: stages.flatMap(({ stage, steps }) => buildsOf(stage, steps)),
      pinned: new Set(stages.flatMap(({ steps }) => steps.flatMap(pinnedBy))),
    };
  });
}

async function kargoObjectsIn(snapshot: Snapshot): Promise<KargoObject[]> {
  const files = snapshot.descendants("").filter(({ kind, name }) => kind === "file" && /\.ya?ml$/.test(name));
  const found = files.map(async (entry) => {
    const text = await readableText(snapshot, entry);
    const objects = text?.includes(`${GROUP}v1`) ? (tryParseManifests(text) ?? []) : [];
    return objects
      .filter((object) => stringAt(object, "apiVersion")?.startsWith(GROUP))
      .map((object) => ({ object, file: entry.path }));
  });
  return (await Promise.all(found)).flat();
}

/** A Stage's steps, with those of each task in its place. */
function stepsOf({ object: stage, file }: KargoObject, all: readonly KargoObject[]): Step[] {
  const project = stringAt(stage, "metadata", "namespace") ?? "";
  const template = objectAt(stage, "spec", "promotionTemplate", "spec");
  const context = new Map([
    ["ctx.stage", stringAt(stage, "metadata", "name") ?? ""],
    ["ctx.project", project],
  ]);
  const shared = withVariables(context, [...listAt(stage, "spec", "vars"), ...listAt(template, "vars")]);
  const toStep = (step: Json, variables: Variables, from: string): Step => ({
    uses: stringAt(step, "uses"),
    config: objectAt(filledIn(objectAt(step, "config"), withVariables(variables, listAt(step, "vars")))),
    file: from,
  });
  return listAt(template, "steps").flatMap((step) => {
    const name = stringAt(step, "task", "name");
    if (name === undefined) return toStep(step, shared, file);
    const kind = stringAt(step, "task", "kind") ?? "PromotionTask";
    const task = all.find(
      ({ object }) =>
        object.kind === kind &&
        stringAt(object, "metadata", "name") === name &&
        (kind !== "PromotionTask" || (stringAt(object, "metadata", "namespace") ?? project) === project),
    );
    if (!task) return [];
    const given = withVariables(shared, listAt(step, "vars"));
    const defaults = listAt(task.object, "spec", "vars").filter((each) => !given.has(`vars.${stringAt(each, "name")}`));
    return listAt(task.object, "spec", "steps").map((each) => toStep(each, withVariables(given, defaults), task.file));
  });
}

/** A variable's value may use the earlier ones. */
function withVariables(earlier: Variables, declared: readonly Json[]): Variables {
  const variables = new Map(earlier);
  for (const each of declared) {
    const value = stringAt(each, "value");
    if (value !== undefined) variables.set(`vars.${stringAt(each, "name")}`, filledInText(value, variables));
  }
  return variables;
}

function filledIn(value: Json, variables: Variables): Json {
  if (typeof value === "string") return filledInText(value, variables);
  if (Array.isArray(value)) return value.map((item) => filledIn(item, variables));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, filledIn(item ?? null, variables)]));
}

/** Any other expression, such as `imageFrom(...)`, has a value only during a promotion, and stays as it is. */
function filledInText(text: string, variables: Variables): string {
  return text.replace(EXPRESSION, (whole, name: string) => variables.get(name) ?? whole);
}

function isKnown(text: string | undefined): text is string {
  return text !== undefined && !text.includes("${{");
}

function buildsOf({ object, file }: KargoObject, steps: readonly Step[]): StageBuild[] {
  const stage = stringAt(object, "metadata", "name") ?? "";
  const files = [...new Set([file, ...steps.map((step) => step.file)])];
  const placeOf = placeFinder(steps);
  return steps.flatMap(({ uses, config }) => {
    if (uses !== "kustomize-build" && uses !== "helm-template") return [];
    const [input, output] = [placeOf(stringAt(config, "path")), placeOf(stringAt(config, "outPath"))];
    if (!input || !output) return [];
    const source = { ...input, path: input.path || "." };
    if (uses === "kustomize-build") return { stage, files, source, output };
    const valueFiles = stringsIn(listAt(config, "valuesFiles")).map(placeOf);
    if (valueFiles.some((each) => each?.repoURL !== input.repoURL)) return [];
    const helm = {
      releaseName: [stringAt(config, "releaseName")].find(isKnown),
      namespace: [stringAt(config, "namespace")].find(isKnown),
      valueFiles: valueFiles.map((each) => `/${each?.path}`),
      ignoreMissingValueFiles: config.ignoreMissingValueFiles === true,
      skipCrds: config.includeCRDs !== true,
      parameters: listAt(config, "setValues")
        .map((each) => ({ name: stringAt(each, "key"), value: stringAt(each, "value") }))
        .filter(({ value }) => isKnown(value)),
    };
    return { stage, files, source: { ...source, helm }, output };
  });
}

/** Gives a function that maps a path of the promotion's workspace to the repository that is checked out there. */
function placeFinder(steps: readonly Step[]): (path: string | undefined) => Place | undefined {
  const tidy = (path = ""): string => posix.join("/", path).replace(/^\/|\/$/g, "");
  const checkouts = steps
    .filter(({ uses }) => uses === "git-clone")
    .flatMap(({ config }) =>
      listAt(config, "checkout").map((checkout) => ({
        repoURL: stringAt(config, "repoURL"),
        targetRevision: stringAt(checkout, "branch") ?? "HEAD",
        folder: tidy(stringAt(checkout, "path")),
      })),
    );
  return (given) => {
    const path = tidy(given);
    const { repoURL, targetRevision, folder = "" } = checkouts.findLast((each) => isWithin(path, each.folder)) ?? {};
    if (!isKnown(given) || !isKnown(repoURL) || !isKnown(targetRevision)) return undefined;
    return { repoURL, targetRevision, path: tidy(path.slice(folder.length)) };
  };
}

function pinnedBy({ uses, config }: Step): string[] {
  if (uses !== "argocd-update") return [];
  return listAt(config, "apps")
    .filter((app) => listAt(app, "sources").some((source) => objectAt(source).updateTargetRevision === true))
    .flatMap((app) => stringAt(app, "name") ?? []);
}
