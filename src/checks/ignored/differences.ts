import { syncOption } from "../../argocd/sync-options.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import type { RenderedPair } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { listed } from "../../support/wording.ts";
import { ignoredIn, objectEditsOf } from "../../sync/edits.ts";
import { triggersSync } from "../../sync/trigger.ts";
import type { Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";

/** Edits under `ignoreDifferences`. They start no sync, but go out with any other edit unless the sync respects the rule. */
export async function ignoredEdits(sides: RenderedPair): Promise<Observation[]> {
  const { head } = sides;
  const isRespected = syncOption("RespectIgnoreDifferences", head.manifest) === "true";
  if (!isRespected && (await triggersSync(sides))) return [];
  const edits = (await objectEditsOf(sides)).edited.filter(({ after }) => after.hooks.length === 0);
  const compared = await Promise.all(
    edits.map(async (edit) => ({ resource: edit.after, ignored: await ignoredIn(edit, head) })),
  );

  return compared.flatMap(({ resource, ignored }): Observation[] => {
    // Nobody expects a status to be applied.
    const paths = ignored.filter(([field]) => field !== "status");
    if (!paths[0]) return [];
    const message = sentences(
      `ignoreDifferences covers the edit to ${listed(paths.map(formatPath), 3)} of ${describe(resource)}`,
      isRespected
        ? "Under RespectIgnoreDifferences=true no sync applies it. Edit the live object too, or narrow the rule"
        : "Argo CD sees nothing to sync, so it waits for the next sync that something else starts. Sync by hand, or narrow the rule",
    );
    return [
      {
        rule: "ignored-change",
        severity: "warning",
        message,
        identity: resource.id,
        owner: head,
        subject: { app: head, resource, path: paths[0] },
      },
    ];
  });
}
