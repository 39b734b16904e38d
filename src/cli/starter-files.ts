import { stringify } from "yaml";
import type { ClusterConfig, Config } from "../config/schema.ts";
import { inPromotionOrder } from "../discovery/environments.ts";
import { isEqual } from "../model/json.ts";
import { ACTION_REFERENCE, docsUrl, schemaUrl } from "../model/project.ts";
import { joinByName } from "../plan/configs.ts";
import type { View } from "../plan/at-ref.ts";

/** Runs on every event that can change the verdict, and on pushes to the branches that pull requests go into. */
export function starterWorkflow({ session, fleet }: View): string {
  const branches = new Set([session.targetBranch, ...fleet.applications.flatMap(({ branch }) => branch ?? [])]);
  return `name: wetdiff
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:
  push:
    branches: ${stringify([...branches], { collectionStyle: "flow", flowCollectionPadding: false, lineWidth: 0 }).trim()}
permissions:
  actions: read
  checks: write
  contents: read
  pull-requests: write
jobs:
  wetdiff:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: ${ACTION_REFERENCE}
`;
}

/** What discovery found, as a commented config. All that an existing config says is kept. */
export function starterConfig(
  { fleet, config, evaluation, session }: View,
  inventory: readonly ClusterConfig[],
): string {
  const { instances: configured, clusters: known, repoUrls: _, version: __, ...kept } = config;
  const discovered = evaluation.survey.discovery.instances.map(({ name, namespace, roots }) => ({
    name,
    namespace,
    roots,
  }));
  const clusters = joinByName(inventory, known);
  const repoUrls = evaluation.ends.urls.filter((url) => !session.urls.includes(url));
  const environments = inPromotionOrder(
    fleet.applications.map(({ environment }) => environment),
    config.environments,
  );
  const versions = new Set(fleet.instances.map(({ settings }) => settings.version));
  const lacksClusters =
    clusters.length === 0 && fleet.instances.some(({ sets }) => sets.some(({ gaps }) => gaps.length > 0));
  return [
    `# yaml-language-server: $schema=${schemaUrl("config")}\n# Every key is optional: ${docsUrl("config.md")}\nversion: 1\n`,
    section(
      `Found: Argo CD ${[...versions].join(", ")}. Git cannot tell the clusters' Kubernetes version, which validation uses.`,
      {},
    ) + (config.kubeVersion ? "" : `# kubeVersion: "${fleet.applications[0]?.cluster.kubeVersion ?? "1.34"}"\n`),
    repoUrls.length > 0 &&
      section("The Applications name this repository by a URL that is none of its remotes.", { repoUrls }),
    clusters.length > 0 &&
      section("The clusters that git does not hold. Move each under its instance if there are several.", { clusters }),
    lacksClusters &&
      section(
        "Some sets select clusters that git does not hold. Add them with:\n  argocd cluster list -o json > clusters.json && wetdiff init --force --clusters clusters.json",
        {},
      ),
    section(
      "Where Applications first come from. Listing them turns discovery off: delete this to have new roots found.",
      { instances: configured ?? discovered },
    ),
    config.environments === undefined &&
      section(
        `The environments, in promotion order: ${environments.join(", ")}. To group them otherwise:\nenvironments:\n  - { name: production, applications: ["*-prod"] }`,
        {},
      ),
    section("", kept),
  ]
    .filter(Boolean)
    .join("\n");
}

function section(comment: string, keys: Config): string {
  const lines = comment ? comment.split(/[\r\n]/).map((line) => `# ${line}\n`) : [];
  return lines.join("") + (isEqual(keys, {}) ? "" : stringify(keys, { lineWidth: 0, aliasDuplicateObjects: false }));
}
