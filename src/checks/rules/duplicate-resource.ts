import { formatPath } from "../../kubernetes/server/problem.ts";
import { byId, pairOf, resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { listed } from "../../support/wording.ts";
import { differencesBetween } from "../differences.ts";
import type { Observation, Rule } from "../rule.ts";
import { sentences } from "../sentences.ts";

// Objects that one Application renders more than once.

export const rule: Rule = {
  async inspect(app, { change }) {
    const outcome = await app.outcome();
    if (outcome.status !== "rendered" || outcome.overridden.length === 0) return [];
    const before = byId((await resourcesOf(pairOf(app, change)?.base)) ?? []);
    return outcome.overridden.flatMap((loser): Observation[] => {
      const winner = byId(outcome.resources).get(loser.id);
      if (!winner || loser.hooks.includes("Skip")) return [];
      const differences = differencesBetween(loser, winner).map(formatPath);
      // Overriding an earlier source's object is what several sources are documented to be for.
      const isOverride = loser.source !== winner.source;
      const places =
        loser.file && winner.file && loser.file !== winner.file ? `, in ${loser.file} and in ${winner.file}` : "";
      const message = sentences(
        `${describe(winner)} is rendered more than once${isOverride ? ", by different sources" : places}`,
        differences.length > 0
          ? `The copies differ at ${listed(differences, 3)}, and Argo CD applies only the last`
          : "The copies are equal, but Argo CD shows a RepeatedResourceWarning",
        !isOverride && "Remove or rename one",
      );
      const newcomer = before.get(winner.id)?.object === winner.object ? loser : winner;
      return [
        {
          rule: "duplicate-resource",
          severity: differences.length > 0 && !isOverride ? "error" : "warning",
          message,
          identity: winner.id,
          owner: app,
          subject: { app, resource: newcomer, path: ["metadata", "name"] },
        },
      ];
    });
  },
};
