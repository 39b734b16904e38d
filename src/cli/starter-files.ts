import type { LiveFacts } from "../commands/live-facts.ts";
import { dumpYaml } from "../kubernetes/yaml/index.ts";
import { toJsonText } from "../support/json.ts";
import { posix } from "node:path";
import { stringify } from "yaml";
import { DEFAULT_ARGOCD_VERSION, defaultKubeVersion } from "../argocd/version.ts";
import type { LoadedRef } from "../commands/at-ref.ts";
import type { ClusterConfig, Config, InstanceConfig, RootConfig } from "../config/schema.ts";
import { inPromotionOrder } from "../fleet/environments.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { joinByName } from "../sides/configs.ts";
import { groupBy } from "../support/memo.ts";
import { docsUrl, schemaUrl } from "../support/project.ts";

export const LIVE_MANIFESTS_PATH = ".wetdiff/outside-git.yaml";

const READ_BY_ARGO_CD = /\.(ya?ml|json|jsonnet)$|^Kustomization$/;

/** What discovery found, as a commented config. All that an existing config says is kept. */
export function starterConfig(loaded: LoadedRef, inventory: readonly ClusterConfig[], live?: LiveFacts): string {
  const {
    fleet: { sides },
    config,
  } = loaded;
  const { instances, clusters: known, repoUrls: _urls, version: _version, ...kept } = config;
  const clusters = joinByName(inventory, known);
  const repoUrls = [...new Set([...sides.urls, ...(live?.repoUrls ?? [])])].filter(
    (url) => !sides.run.urls.includes(url),
  );
  const lacksClusters = !live && loaded.instances.some(({ sets }) => sets.some(({ gaps }) => gaps.length > 0));
  const sections = [
    comment(`yaml-language-server: $schema=${schemaUrl("config")}`, `Every key is optional: ${docsUrl("config.md")}`) +
      keys({ version: 1 }),
    config.kubeVersion === undefined && versionsComment(loaded),
    repoUrls.length > 0 &&
      comment("The Applications name this repository by a URL that is none of its remotes.") + keys({ repoUrls }),
    clusters.length > 0 &&
      comment("The clusters that git does not hold. Move each under its instance if there are several.") +
        keys({ clusters }),
    clusters.length === 0 &&
      lacksClusters &&
      comment(
        "Some sets select clusters that git does not hold. This prints the config with them:",
        "  argocd cluster list -o json > clusters.json && wetdiff init --stdout --clusters clusters.json",
      ),
    comment(
      "Where Applications first come from. Listing them turns discovery off: delete this to have new roots found.",
    ) + keys({ instances: withLiveFacts(instances ?? discoveredInstances(loaded), live) }),
    config.environments === undefined && environmentsComment(loaded),
    Object.values(kept).some((value) => value !== undefined) && keys(kept),
  ];
  return sections.filter(Boolean).join("\n");
}

/** Applications, sets and projects that were made outside git, as a file that the config lists as a root. */
export function liveManifestsFile({ manifests }: LiveFacts): string {
  const heading = comment(
    "These were made outside git, by Terraform, an operator or by hand. Only wetdiff reads this copy.",
    "Credentials are replaced by (hidden).",
  );
  return heading + manifests.map(dumpYaml).join("---\n");
}

function withLiveFacts(instances: readonly InstanceConfig[], live: LiveFacts | undefined): InstanceConfig[] {
  if (!live) return [...instances];
  const { instance, manifests } = live;
  const inGit = instances.find(({ name }) => name === instance.name);
  // A root from the cluster has the values that the real one is installed with, so it replaces what discovery guessed.
  const isReplaced = ({ path }: RootConfig): boolean =>
    instance.roots.some((root) => !("repoURL" in root) && [path, posix.dirname(path ?? "")].includes(root.path));
  const others = (inGit?.roots ?? []).filter((root) => !isReplaced(root) && root.path !== LIVE_MANIFESTS_PATH);
  const roots = [...others, ...instance.roots, ...(manifests.length > 0 ? [{ path: LIVE_MANIFESTS_PATH }] : [])];
  const joined: InstanceConfig = {
    ...inGit,
    ...instance,
    roots: [...new Map(roots.map((root) => [toJsonText(root), root])).values()],
    argocdVersion: instance.argocdVersion ?? inGit?.argocdVersion,
    settings: (inGit?.settings ?? instance.settings) && { ...inGit?.settings, ...instance.settings },
    parameters: (inGit?.parameters ?? instance.parameters) && { ...inGit?.parameters, ...instance.parameters },
    clusters: joinByName(
      instance.clusters?.map((cluster) => ({
        ...inGit?.clusters?.find(({ name }) => name === cluster.name),
        ...withoutUndefined(cluster),
      })),
      inGit?.clusters,
    ),
  };
  return inGit ? instances.map((each) => (each === inGit ? joined : each)) : [...instances, joined];
}

function withoutUndefined<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== undefined)) as T;
}

function discoveredInstances({ fleet }: LoadedRef): InstanceConfig[] {
  return fleet.discovery.instances.map(({ name, namespace, roots }) => ({
    name,
    namespace,
    roots: asFolders(roots, fleet.sides.head.snapshot),
  }));
}

/** A folder whose manifests are all roots is listed in their place, so that a file added to it later is seen. */
function asFolders(roots: readonly RootConfig[], snapshot: Snapshot): RootConfig[] {
  const byFolder = groupBy(roots, ({ path }) => (snapshot.entry(path)?.kind === "file" ? posix.dirname(path) : "."));
  return [...byFolder].flatMap(([folder, held]) => {
    if (folder === ".") return held;
    const manifests = snapshot.children(folder).filter(({ name }) => READ_BY_ARGO_CD.test(name));
    return manifests.length === held.length ? [{ path: folder }] : held;
  });
}

function versionsComment({ instances }: LoadedRef): string {
  const versions = [...new Set(instances.map(({ settings }) => settings.version))];
  return comment(
    `Taken to be Argo CD ${versions.join(", ")}. Git cannot tell the clusters' Kubernetes version, which validation uses.`,
    `kubeVersion: "${defaultKubeVersion(versions[0] ?? DEFAULT_ARGOCD_VERSION)}"`,
  );
}

function environmentsComment({ instances }: LoadedRef): string {
  const names = inPromotionOrder(
    instances.flatMap(({ applications }) => applications).map(({ environment }) => environment),
  );
  return comment(
    `The environments, in promotion order: ${names.join(", ") || "none"}. To group them otherwise:`,
    "environments:",
    '  - { name: production, applications: ["*-prod"] }',
  );
}

/** A name from the repository may hold a line break, which must not end the comment. */
function comment(...lines: string[]): string {
  return lines.map((line) => `# ${line.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ")}\n`).join("");
}

function keys(config: Config): string {
  return stringify(config, { lineWidth: 0, aliasDuplicateObjects: false, compat: "yaml-1.1" });
}
