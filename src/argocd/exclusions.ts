import type { Settings } from "../model/argocd.ts";
import { type Json, listAt, stringsIn } from "../support/json.ts";
import { matchesArgoGlob } from "./glob.ts";
import { yamlSetting } from "./settings.ts";

// Mirrors Argo CD v3.5.1: util/settings/resources_filter.go, util/settings/filtered_resource.go.

/** What Argo CD leaves out, whatever the settings say. */
const ALWAYS_EXCLUDED: Json[] = [
  { apiGroups: ["events.k8s.io", "metrics.k8s.io"] },
  { apiGroups: [""], kinds: ["Event"] },
  { apiGroups: ["coordination.k8s.io"], kinds: ["Lease"] },
];

/** Tells the kinds that `resource.exclusions` and `resource.inclusions` keep Argo CD from applying to a cluster. */
export function exclusionsFor(settings: Settings, server: string): (group: string, kind: string) => boolean {
  const forCluster = (key: string): Json[] =>
    listAt(yamlSetting(settings, key)).filter((rule) =>
      covers(rule, "clusters", (glob) => matchesArgoGlob(glob, server)),
    );
  const exclusions = [...ALWAYS_EXCLUDED, ...forCluster("resource.exclusions")];
  const inclusions = forCluster("resource.inclusions");
  return (group, kind) => {
    const matches = (rule: Json): boolean =>
      covers(rule, "kinds", (listed) => listed === "*" || listed === kind) &&
      covers(rule, "apiGroups", (glob) => matchesArgoGlob(glob, group));
    return exclusions.some(matches) || (inclusions.length > 0 && !inclusions.some(matches));
  };
}

/** An empty list covers everything. */
function covers(rule: Json, key: string, matches: (item: string) => boolean): boolean {
  const items = listAt(rule, key);
  return items.length === 0 || stringsIn(items).some(matches);
}
