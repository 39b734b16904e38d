import * as core from "@actions/core";
import { messageOf, UsageError } from "../model/errors.ts";

const cancellation = new AbortController();
// The runner cancels a step with SIGINT, then SIGTERM, and kills it some ten seconds after the first.
for (const name of ["SIGINT", "SIGTERM"]) {
  process.on(name, () => cancellation.abort(new UsageError("The run was cancelled. Re-run the job.")));
}

// The post step runs this file again, with the state that the main step saved.
if (!core.getState("finished")) {
  try {
    const { runAction } = await import("./run.ts");
    await runAction(process.env, cancellation.signal);
  } catch (error) {
    core.setFailed(messageOf(error));
  }
  core.saveState("finished", true);
}
