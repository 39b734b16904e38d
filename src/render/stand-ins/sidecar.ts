import { type Json, listAt, stringAt } from "../../support/json.ts";
import { groupBy } from "../../support/memo.ts";

/** By Kubernetes, a chart or another tool. */
const FILLED_IN_LATER = /^templated$|\$[({]|\{\{|<path:|^ENC\[/;
const CREDENTIAL = /token|passw|secret|credential|key/i;

/**
 * The variables of a plugin's sidecar. Each cluster may have its own, and if none is named for the plugin, any may run
 * it. So a value is undefined unless all of those have the same one in git. A credential's value is never taken.
 */
export function sidecarVariablesOf(plugin: string, all: readonly Json[]): Map<string, string | undefined> {
  const named = all.filter(
    (sidecar) =>
      stringAt(sidecar, "name") === plugin ||
      [plugin, stringAt(sidecar, "image")].every((text) => text?.includes("lovely")),
  );
  const sidecars = named.length > 0 ? named : all;
  const entries = sidecars.flatMap((sidecar) => listAt(sidecar, "env"));
  return new Map(
    [...groupBy(entries, (entry) => stringAt(entry, "name") ?? "")].map(([name, given]) => {
      const [value, ...others] = new Set(given.map((entry) => stringAt(entry, "value")));
      const isKnown = others.length === 0 && given.length === sidecars.length && !FILLED_IN_LATER.test(value ?? "");
      return [name, isKnown && !CREDENTIAL.test(name) ? value : undefined];
    }),
  );
}
