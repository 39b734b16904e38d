// nektos/act in its host mode. No container runs and nothing is downloaded: act stands in for actions/checkout by
// copying the clone.
import { execFile } from "node:child_process";
import type { Trigger } from "../action/support/events.ts";
import type { Hub } from "../action/support/hub.ts";
import { checkOut } from "../action/support/runner.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";

interface ActOptions {
  workflow: string;
  token: string;
  /** The job's variables. */
  env: Record<string, string>;
  flags?: string[];
}

export function runAct(hub: Hub, trigger: Trigger, { workflow, token, env, flags = [] }: ActOptions) {
  const home = writeFiles(temporaryFolder(), {
    "event.json": JSON.stringify(trigger.payload),
    "workflow.yaml": workflow,
  });
  const clone = temporaryFolder();
  checkOut(hub, clone, trigger.sha);
  const variables = { GITHUB_REPOSITORY: "example/fleet", GITHUB_REF: trigger.ref, SHA_REF: trigger.sha, ...env };
  const args = [
    trigger.name,
    `--workflows=${home}/workflow.yaml`,
    `--eventpath=${home}/event.json`,
    `--secret=GITHUB_TOKEN=${token}`,
    ...Object.entries({ ...variables, WETDIFF_CRD_CATALOG: "off" }).map(([name, value]) => `--env=${name}=${value}`),
    "--platform=ubuntu-latest=-self-hosted",
    "--container-daemon-socket=-",
    "--action-offline-mode",
    "--no-cache-server",
    ...flags,
  ];
  const own = {
    PATH: env.PATH ?? process.env.PATH,
    HOME: home,
    ACT_DISABLE_VERSION_CHECK: "1",
    DOCKER_HOST: `unix://${home}/no-docker.sock`,
  };
  return new Promise<{ failed: boolean; log: string }>((resolve, reject) => {
    execFile("act", args, { cwd: clone, env: own }, (error, stdout, stderr) => {
      if (error?.code === "ENOENT") reject(new Error("act is not on PATH. `npm run test:services` installs it."));
      resolve({ failed: error !== null, log: stdout + stderr });
    });
  });
}
