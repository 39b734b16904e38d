import * as core from "@actions/core";
import { messageOf, UsageError } from "../support/errors.ts";
import { tuneEngine } from "../system/engine.ts";

const cancellation = new AbortController();
// The runner cancels a step with SIGINT, then SIGTERM, and kills it some ten seconds after the first.
for (const name of ["SIGINT", "SIGTERM"]) {
  process.on(name, () => cancellation.abort(new UsageError("The run was cancelled. Re-run the job.")));
}

// The post step runs this file again, with the state that the main step saved.
if (!core.getState("finished")) {
  const { runAction } = await import("./run.ts");
  tuneEngine();
  try {
    const planned = await runAction(process.env, cancellation.signal).finally(() => core.saveState("finished", true));
    await planned?.afterwards?.();
  } catch (error) {
    core.setFailed(messageOf(error));
  }
  // A restore that the plan did not wait for, or a connection of the toolkit's, would hold the step for minutes.
  process.stdout.write("", () => process.exit());
}
