import * as z from "zod/mini";

/** The changed lines at one place of an object. */
export const Hunk = z.object({
  /** Such as `containers[web].env[LOG_LEVEL]`. Empty for the object's top level. */
  place: z.string(),
  /** Each starts with `-`, `+` or a space. */
  lines: z.array(z.string()),
});
export type Hunk = z.infer<typeof Hunk>;

/** Changes that stand in an object's `diff` but not in its `hunks`. */
export const Fold = z.object({
  reason: z.enum([
    "version-label",
    "checksum",
    "hash-suffix",
    "random",
    "crd-body",
    "whole-application",
    "never-applied",
    "environment-name",
    "ignore-differences",
    "config",
  ]),
  /** For `config`, which entry of `ignore`, counted from 1. */
  rule: z.optional(z.number()),
});
export type Fold = z.infer<typeof Fold>;

/** What a sync of the change brings about. */
export const Effect = z.object({
  type: z.enum(["access", "zero-replicas", "restart", "unexplained-restart", "no-restart", "job", "left-running"]),
  detail: z.optional(z.string()),
});
export type Effect = z.infer<typeof Effect>;

/** What becomes of a live object or Application. */
export const Fate = z.object({
  /**
   * `replaced`: overwritten in place. `recreated`: deleted, then made anew. `deleted`: gone, but not by a prune.
   * `moved`: another Application adopts it. `orphaned`: it stays until somebody prunes it or confirms.
   * `left-behind`: it stays, and Argo CD will not delete it.
   */
  type: z.enum(["applied", "replaced", "recreated", "pruned", "deleted", "moved", "orphaned", "left-behind"]),
  /** False for a race, or where it depends on something that git does not hold. */
  certain: z.boolean(),
  /** Completes "because ...". */
  reason: z.string(),
});
export type Fate = z.infer<typeof Fate>;

export const VersionMove = z.object({
  /** `app` is the version label, and `revision` a source's pin. */
  type: z.enum(["image", "chart", "app", "revision"]),
  name: z.string(),
  /** Empty for an image that is new. */
  from: z.string(),
  to: z.string(),
  /** What the environment before this one runs at the base. */
  previous: z.optional(z.object({ environment: z.string(), version: z.string() })),
});
export type VersionMove = z.infer<typeof VersionMove>;

/** A chart's move, by its Chart.yaml. */
export const ChartMove = z.object({
  name: z.string(),
  from: z.string(),
  to: z.string(),
  /** What the new release and those in between say in the annotation `artifacthub.io/changes`, the most important first. */
  notes: z.array(z.object({ version: z.string(), text: z.string() })),
  deprecated: z.optional(z.boolean()),
  isDependency: z.optional(z.boolean()),
});
export type ChartMove = z.infer<typeof ChartMove>;

/** What an Application's workloads and claims request in all: cores, or bytes. */
export const RequestChange = z.object({
  resource: z.enum(["cpu", "memory", "storage"]),
  before: z.number(),
  after: z.number(),
});
export type RequestChange = z.infer<typeof RequestChange>;

/** An edited key of a values file or a kustomize base that does not reach an Application. `by` is a later file, or a field of its source. */
export const Override = z.object({ file: z.string(), key: z.string(), by: z.string() });
export type Override = z.infer<typeof Override>;

/** A field of a CRD's schema that accepts less than it did, or has another default. */
export const Tightening = z.object({
  field: z.string(),
  type: z.enum(["dropped", "required", "restricted", "default"]),
});
export type Tightening = z.infer<typeof Tightening>;

/** One object's change, as a reviewer reads it. */
export const ObjectChange = z.object({
  group: z.string(),
  kind: z.string(),
  namespace: z.string(),
  name: z.string(),
  /** Its name at base, where only a hash suffix tells the two apart. */
  previousName: z.optional(z.string()),
  /** The manifest, template or Jsonnet file that makes it, where the renderer tells. */
  file: z.optional(z.string()),
  /** The edited files behind it, where they are known more closely than its Application's. */
  causes: z.optional(z.array(z.string())),
  change: z.enum(["added", "removed", "changed"]),
  /**
   * Its key in the plan's `fullDiffs`. Absent where its diff already has every line, and in plans of 1.0.0.
   * Until the plan is masked, this is the text itself.
   */
  fullDiff: z.optional(z.string()),
  /** Absent where it is simply applied, or is not live. */
  fate: z.optional(Fate),
  /** What is left to read once noise is folded. A removed object has none. */
  hunks: z.array(Hunk),
  folds: z.array(Fold),
  effects: z.array(Effect),
  versions: z.array(VersionMove),
  tightened: z.optional(z.array(Tightening)),
});
export type ObjectChange = z.infer<typeof ObjectChange>;

export const ResourceChange = z.extend(ObjectChange, {
  /** A unified diff of the whole object, unfolded, with Secret values and random values masked. */
  diff: z.string(),
});
export type ResourceChange = z.infer<typeof ResourceChange>;

/** When and how a change reaches the cluster. */
export const Sync = z.object({
  /**
   * `hooks-only`: automated, but Argo CD does not compare hooks, so this change starts no sync.
   * `promotion`: a promoter has to bring the change to the Application first.
   */
  trigger: z.enum(["automatic", "manual", "hooks-only", "promotion"]),
  /** The sync windows that apply, such as `deny 0 22 * * * for 8h`. */
  windows: z.array(z.string()),
  /** The hooks that each sync runs, changed or not. */
  hooks: z.array(z.object({ phase: z.string(), kind: z.string(), name: z.string() })),
});
export type Sync = z.infer<typeof Sync>;

export const ApplicationChange = z.object({
  instance: z.string(),
  namespace: z.string(),
  name: z.string(),
  environment: z.string(),
  /** Its destination's name, else its server. */
  cluster: z.optional(z.string()),
  status: z.enum(["added", "removed", "changed", "unchanged", "failed", "skipped"]),
  /** Why it has no result, or none at base. */
  reason: z.optional(z.string()),
  /** Of the Application itself, when it leaves git or is deleted on the way. */
  fate: z.optional(Fate),
  /** Set when its spec changed, or a file that it can read. */
  affected: z.optional(z.boolean()),
  resources: z.array(ResourceChange),
  /** Stands in for `resources` where a public report must not show what took a credential to fetch. */
  withheld: z.optional(
    z.object({ added: z.number(), removed: z.number(), changed: z.number(), leftRunning: z.optional(z.number()) }),
  ),
  /** A unified diff of the Application itself. */
  specDiff: z.optional(z.string()),
  /** The same change, as a reviewer reads it. */
  specChange: z.optional(ObjectChange),
  /** The edited files that made it change. */
  causes: z.optional(z.array(z.string())),
  charts: z.optional(z.array(ChartMove)),
  requests: z.optional(z.array(RequestChange)),
  overrides: z.optional(z.array(Override)),
  /** For a new Application, the existing one that it is a copy of, and the objects in which they differ. */
  sameAs: z.optional(
    z.object({
      name: z.string(),
      environment: z.optional(z.string()),
      except: z.array(
        z.extend(z.pick(ObjectChange, { kind: true, name: true, change: true }), { fields: z.array(z.string()) }),
      ),
    }),
  ),
  /** Set when it has objects to sync. */
  sync: z.optional(Sync),
  /** What changes once the head reaches the branch that the Application follows. */
  promotion: z.optional(z.object({ branch: z.string(), resources: z.array(ResourceChange), sync: z.optional(Sync) })),
});
export type ApplicationChange = z.infer<typeof ApplicationChange>;
