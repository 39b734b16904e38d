import { argoKindOf, decodeApplication } from "../../argocd/application.ts";
import { ignoredPaths, ignoresAggregatedRules } from "../../argocd/ignore-differences.ts";
import { isAutomated } from "../../argocd/sync-options.ts";
import { isAtLeast } from "../../argocd/version.ts";
import { isCrd } from "../../kubernetes/identity.ts";
import { formatPath, isUnderAny, showValue } from "../../kubernetes/server/problem.ts";
import type { Resource } from "../../model/fleet.ts";
import { describe } from "../../queries/describe.ts";
import { unlessFault } from "../../support/errors.ts";
import { type FieldPath, isObject, type JsonObject, listAt, objectAt, valueAt } from "../../support/json.ts";
import { listed } from "../../support/wording.ts";
import { type DiffMethod, diffMethodOf } from "../diff-method.ts";
import { counterpartOf, type InChange, kindKey, loadServer, type Submission } from "../submissions.ts";
import type { SyncProblem } from "./problem.ts";
import { isPlaceholderProblem } from "./secret-placeholders.ts";

// Mirrors Argo CD v3.5.1: controller/appcontroller.go.
// Objects that stay OutOfSync after a sync that succeeds, because the live one never looks as Argo CD predicts.
// docs/rules.md lists the causes, and the suspects that do come into sync.

/** Fields in which the live object differs from git for one reason. */
interface Drift {
  readonly key: string;
  readonly paths: readonly FieldPath[];
  /** The object as the API server stores it, if the server adds those fields. */
  readonly stored?: JsonObject;
  /** Given the fields' names, completes "because ...". */
  reason(fields: string): string;
  /** The edit that ends it, given the fields that `ignoreDifferences` does not cover. */
  edit(paths: readonly FieldPath[]): string;
}

type DriftCheck = (submission: Submission, method: DiffMethod) => Drift[] | Promise<Drift[]>;

const DRIFT_CHECKS: readonly DriftCheck[] = [
  unknownFields,
  untypedClaimTemplates,
  defaultsInLists,
  zeroValuesInCrd,
  emptyBlocks,
  aggregatedRules,
];
const REMOVE = (paths: readonly FieldPath[]): string => (paths.length > 1 ? "Remove them" : "Remove it");

export async function driftProblems(submission: Submission): Promise<SyncProblem[]> {
  const { app, resource } = submission;
  if (resource.hooks.length > 0) return [];
  const method = diffMethodOf(app, resource);
  const isHealed = isAutomated(app.manifest) && app.manifest.spec.syncPolicy?.automated?.selfHeal === true;
  const problems = expiringJob(submission, isHealed);
  for (const cause of DRIFT_CHECKS) {
    for (const { key, paths: all, stored = resource.object, ...words } of await cause(submission, method)) {
      if (all.length === 0) continue;
      const ignored = await ignoredPaths({ ...resource, object: stored }, app.manifest, app.instance.settings);
      const paths = all.filter((path) => !isUnderAny(path, ignored));
      if (!paths[0]) continue;
      const effect = isHealed ? ", and self-heal will sync it again and again" : " after each sync";
      problems.push({
        outcome: "loops",
        certain: true,
        app,
        resource,
        path: paths[0],
        key,
        cause: `${describe(resource)} will stay OutOfSync${effect}, because ${words.reason(listed(paths.map(formatPath), 3))}`,
        remedy: `${words.edit(paths)}, or add this to the Application's ignoreDifferences: ${ignoreEntry(resource, paths)}`,
      });
    }
  }
  return problems;
}

function ignoreEntry({ group, kind, name }: Resource, paths: readonly FieldPath[]): string {
  const stepOf = (step: string | number): string =>
    typeof step === "number" ? "[]?" : /^[a-z_]\w*$/i.test(step) ? `.${step}` : `.${JSON.stringify(step)}`;
  const expressions = [...new Set(paths.map((path) => `'${path.map(stepOf).join("").replaceAll("'", "''")}'`))];
  return `{ group: "${group}", kind: ${kind}, name: ${JSON.stringify(name)}, jqPathExpressions: [${expressions.join(", ")}] }`;
}

/** Server-side apply refuses such a field instead. */
async function unknownFields({ app, resource, request }: Submission, method: DiffMethod): Promise<Drift[]> {
  if (request.method === "server-side" || method === "server-side") return [];
  const server = await loadServer();
  if (server.servingOf(resource.object, request).status === "not-served") return [];
  const problems = (await server.problemsOf(resource.object, request)) ?? [];
  if (problems.some(({ refused }) => refused)) return [];
  const paths = problems
    .filter((each) => each.sort === "unknown-field" && !isPlaceholderProblem(each, app, resource))
    .map(({ path }) => path);
  const reason = (fields: string): string =>
    `the API server drops ${fields}, which ${request.crd ? "its CRD" : "Kubernetes"} does not know`;
  return [{ key: "unknown fields", paths, reason, edit: () => "Correct or remove what is unknown" }];
}

function untypedClaimTemplates({ resource }: Submission, method: DiffMethod): Drift[] {
  if (method !== "structured" || kindKey(resource) !== "apps/StatefulSet") return [];
  const type = { apiVersion: "v1", kind: "PersistentVolumeClaim" };
  const templates = listAt(resource.object, "spec", "volumeClaimTemplates");
  const volumeClaimTemplates = templates.map((template) => ({ ...objectAt(template), ...type }));
  return [
    {
      key: "claim templates",
      paths: templates.flatMap((template, index) =>
        Object.keys(type).flatMap((field) =>
          valueAt(template, field) ? [] : [["spec", "volumeClaimTemplates", index, field]],
        ),
      ),
      stored: { ...resource.object, spec: { ...objectAt(resource.object, "spec"), volumeClaimTemplates } },
      reason: (fields) => `the API server adds ${fields}, which the diff for server-side apply does not expect`,
      edit: () => "Give each claim template apiVersion: v1 and kind: PersistentVolumeClaim",
    },
  ];
}

async function defaultsInLists({ resource, request: { crd } }: Submission, method: DiffMethod): Promise<Drift[]> {
  if (method !== "structured" || !crd) return [];
  const { stored, paths } = (await loadServer()).atomicDefaultsOf(resource.object, crd);
  const spelt = (path: FieldPath): string => `${path.at(-1)}: ${showValue(stored, path) ?? "as its CRD has it"}`;
  return [
    {
      key: "defaults",
      paths,
      stored,
      reason: (fields) =>
        `its CRD gives a default to ${fields}, which the diff for server-side apply does not expect there`,
      edit: (left) =>
        `Write out ${listed([...new Set(left.map(spelt))])}, or annotate the Application with argocd.argoproj.io/compare-options: ServerSideDiff=true`,
    },
  ];
}

/** The server stores no zero values. Argo CD allows for that in every built-in kind but this one. */
function zeroValuesInCrd({ app, resource }: Submission, method: DiffMethod): Drift[] {
  if (method === "server-side" || !isCrd(resource)) return [];
  const { object } = resource;
  const priorities = listAt(object, "spec", "versions").flatMap((version, at) =>
    listAt(version, "additionalPrinterColumns").map((_, index) => [
      "spec",
      "versions",
      at,
      "additionalPrinterColumns",
      index,
      "priority",
    ]),
  );
  // Argo CD 2 ignores this one by itself.
  const flags = isAtLeast(app.instance.settings.version, "3.0") ? [["spec", "preserveUnknownFields"]] : [];
  return [
    { key: "priority", zero: 0, places: priorities },
    { key: "preserveUnknownFields", zero: false, places: flags },
  ].map(({ key, zero, places }) => ({
    key,
    paths: places.filter((path) => valueAt(object, ...path) === zero),
    reason: (fields) => `the API server does not store ${fields} when it is ${zero}`,
    edit: REMOVE,
  }));
}

/** The controller writes each Application's normalised spec back, without its empty blocks. */
function emptyBlocks({ resource }: Submission): Drift[] {
  const { object, namespace } = resource;
  const normalised = argoKindOf(object) === "Application" && unlessFault(() => decodeApplication(object, namespace));
  if (!normalised) return [];
  const blocks = [
    ...["directory", "helm", "kustomize"].map((tool) => ["spec", "source", tool]),
    ["spec", "syncPolicy"],
  ];
  const paths = blocks.filter(
    (path) => isObject(valueAt(object, ...path)) && valueAt(normalised, ...path) === undefined,
  );
  const reason = (fields: string): string =>
    `Argo CD removes ${fields} from a live Application when it is empty or holds only defaults`;
  return [{ key: "empty blocks", paths, reason, edit: REMOVE }];
}

function aggregatedRules({ app, resource }: Submission): Drift[] {
  const { aggregationRule, rules } = resource.object;
  if (
    kindKey(resource) !== "rbac.authorization.k8s.io/ClusterRole" ||
    !isObject(aggregationRule) ||
    !Array.isArray(rules)
  )
    return [];
  if (ignoresAggregatedRules(resource, app.manifest, app.instance.settings)) return [];
  const reason = (): string => "it has an aggregationRule, so Kubernetes overwrites its rules";
  return [{ key: "rules", paths: [["rules"]], reason, edit: () => "Leave rules out" }];
}

function expiringJob({ app, resource }: Submission, isHealed: boolean): SyncProblem[] {
  const path = ["spec", "ttlSecondsAfterFinished"];
  if (kindKey(resource) !== "batch/Job" || typeof valueAt(resource.object, ...path) !== "number") return [];
  // Where people sync by hand, this is how they make a Job that each sync runs anew.
  if (valueAt(resource.object, "spec", "suspend") === true || !isAutomated(app.manifest)) return [];
  const effect = isHealed
    ? "self-heal will create and run it again each time"
    : "the Application will stay OutOfSync until a sync runs it again";
  const cause = `${describe(resource)} deletes itself under ${formatPath(path)}, so ${effect}`;
  const remedy = "Remove that field, or make the Job a hook with the annotation argocd.argoproj.io/hook: Sync";
  return [{ outcome: "loops", certain: true, app, resource, path, cause, remedy }];
}

/**
 * A new object whose ownerReferences were pasted from a cluster, where alone that uid exists.
 * For a live object that gains them, see `appliedFate`.
 */
export async function missingOwnerProblems({ app, resource }: Submission, context: InChange): Promise<SyncProblem[]> {
  const path = ["metadata", "ownerReferences"];
  if (resource.hooks.length > 0 || listAt(resource.object, ...path).length === 0) return [];
  if (await counterpartOf(app, resource, context)) return [];
  const cause = `${describe(resource)} may never come into sync: unless the owner that its ownerReferences name exists with that very uid, Kubernetes deletes it after each sync`;
  return [{ outcome: "loops", certain: false, app, resource, path, cause, remedy: `Remove ${formatPath(path)}` }];
}
