import { explainFailure } from "../github/failure.ts";
import { type PullRequest, readPullRequest } from "../github/pull-request.ts";
import type { Job } from "./job.ts";

type Description = Omit<PullRequest, "commit"> & { readonly note?: string };

const NONE: Description = { description: "", labels: [] };

/** The pull request's description and labels, which may accept findings. */
export async function readDescription({ event, github, attempt }: Job): Promise<Description> {
  if (!("pullRequest" in event) || event.pullRequest === undefined) return NONE;
  try {
    return await readPullRequest(github, event.pullRequest);
  } catch (error) {
    // An edit starts a new run, so a first attempt can use the event's description. A re-run's event may hold an allow line that is now gone.
    if (event.kind === "pull-request" && attempt === 1) return event;
    const cause = explainFailure(error, "pull-requests: read");
    return {
      ...NONE,
      note: `The pull request's description and labels were not read, so they accept nothing: ${cause}`,
    };
  }
}
