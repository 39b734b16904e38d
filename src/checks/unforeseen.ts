import type { Instance } from "../model/fleet.ts";
import type { Observation } from "./rule.ts";
import { sentences } from "./sentences.ts";

/** Applications that render Argo CD objects or CRDs which the prefilters missed. Call it after the rules have rendered. */
export function unforeseenIn(instances: readonly Instance[]): Observation[] {
  return instances
    .flatMap(({ applications }) => applications)
    .flatMap((app) => {
      const { unforeseen: fault } = app;
      if (!fault) return [];
      return {
        rule: "not-evaluated",
        severity: "error",
        message: sentences(fault.message, fault.remedy),
        identity: "unforeseen",
        owner: app,
        subject: { definition: app.definition, path: ["spec"] },
        // What it holds may read any changed file, whether or not the change touches this Application.
        new: true,
      } as const;
    });
}
