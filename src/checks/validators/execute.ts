import fs from "node:fs/promises";
import path from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import type { Validator } from "../../config/gate.ts";
import { kubeMinorOf } from "../../kubernetes/built-in-kinds.ts";
import { dumpYaml } from "../../kubernetes/yaml/index.ts";
import type { App, Resource } from "../../model/fleet.ts";
import type { Host } from "../../model/host.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { messageOf, NotEvaluatedError } from "../../support/errors.ts";
import { type JsonObject, objectAt } from "../../support/json.ts";
import { MAX_VALIDATOR_MS, MAX_VALIDATOR_OUTPUT } from "../../support/limits.ts";
import { memoize } from "../../support/memo.ts";
import { inheritedEnvironment } from "../../system/environment.ts";
import { type Finished, runProcess } from "../../system/process.ts";
import { type Complaint, readComplaints } from "./output.ts";

export interface ValidatorRun {
  readonly app: App;
  readonly resources: readonly Resource[];
  /** Where the validator's own files come from: the base, so that a change cannot rewrite the policy that judges it. */
  readonly trusted: Snapshot;
  readonly host: Host;
}

/** An object's file, perhaps with its folder. Names are numbers, as an object's own could pass for a path or a flag. */
const OBJECT_FILE = /(?:[^\s"']*[\\/])?object-(\d+)\.yaml/g;
const NETWORK_VARIABLES = ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"];
const REMEDY = "Check its entry under validators in the config.";

const queues = new WeakMap<Host, LimitFunction>();
const workspaces = new WeakMap<Host, Map<Validator, Promise<string>>>();

/** Runs a validator over one Application's objects. Rejects with a NotEvaluatedError if it gives no verdict. */
export function runValidator(
  validator: Validator,
  run: ValidatorRun,
): Promise<(Complaint & { resource: Resource | undefined })[]> {
  const { app, resources, host } = run;
  return memoize(queues, host, () => pLimit(host.concurrency))(async () => {
    const done = host.observer.task("validator", `${validator.name} ${app.name}`);
    const folder = await fs.mkdtemp(path.join(host.scratch, "objects-"));
    try {
      for (const [index, resource] of resources.entries()) {
        await fs.writeFile(path.join(folder, `object-${index}.yaml`), dumpYaml(asShown(resource)));
      }
      const finished = await start(validator, folder, run);
      const complaints = finished.end === "exited" ? readComplaints(validator.format, finished) : undefined;
      if (!complaints) throw failure(validator, finished);
      return complaints.map((complaint) => {
        const [match] = complaint.origin.matchAll(OBJECT_FILE);
        // The files' names differ between the sides, and would make an old complaint look new.
        const message = complaint.message
          .replaceAll(folder, "")
          .replace(OBJECT_FILE, "")
          .replace(/^[\s:-]+/, "");
        return { ...complaint, message, resource: match && resources[Number(match[1])] };
      });
    } finally {
      done();
      await fs.rm(folder, { recursive: true, force: true });
    }
  });
}

async function start(validator: Validator, folder: string, { app, trusted, host }: ValidatorRun): Promise<Finished> {
  const cwd = await memoize(
    memoize(workspaces, host, () => new Map<Validator, Promise<string>>()),
    validator,
    () => checkOut(validator, trusted, host),
  );
  const kubeVersion = `1.${kubeMinorOf(app.cluster.kubeVersion)}.0`;
  const env = {
    // Some tools cannot start without a home, and the real one holds credentials.
    HOME: cwd,
    USERPROFILE: cwd,
    ...inheritedEnvironment(host.env, [...(validator.env ?? []), ...(validator.needsNetwork ? NETWORK_VARIABLES : [])]),
    WETDIFF_APPLICATION: app.name,
    WETDIFF_ENVIRONMENT: app.environment,
    WETDIFF_CLUSTER: app.cluster.name,
    WETDIFF_KUBE_VERSION: kubeVersion,
  };
  const [program = "", ...args] = validator.command.map((word) =>
    word.replaceAll("$(WETDIFF_KUBE_VERSION)", kubeVersion),
  );
  try {
    return await runProcess(program, [...args, folder], {
      cwd,
      env,
      signal: host.signal,
      timeoutMs: MAX_VALIDATOR_MS,
      maxBytes: MAX_VALIDATOR_OUTPUT,
    });
  } catch (error) {
    host.signal.throwIfAborted();
    throw new NotEvaluatedError(`It cannot be started: ${messageOf(error)}`, {
      reason: "system",
      remedy: REMEDY,
      cause: error,
    });
  }
}

async function checkOut({ files = [] }: Validator, trusted: Snapshot, host: Host): Promise<string> {
  const paths = files.map((file) => {
    const entry = trusted.resolve(file);
    if (entry) return entry.path;
    throw new NotEvaluatedError(`It needs ${file}, which the base does not have`, { reason: "system", remedy: REMEDY });
  });
  const workspace = await fs.mkdtemp(path.join(host.scratch, "validator-"));
  await trusted.checkout(paths, workspace);
  return workspace;
}

/** In the namespace that it goes to. A Secret keeps its keys, but a validator could print the values. */
function asShown({ object, namespace, group, kind }: Resource): JsonObject {
  const shown = { ...object, metadata: { ...objectAt(object, "metadata"), ...(namespace && { namespace }) } };
  if (group !== "" || kind !== "Secret") return shown;
  const blank = (field: string): JsonObject =>
    Object.fromEntries(Object.keys(objectAt(object, field)).map((key) => [key, ""]));
  return {
    ...shown,
    ...Object.fromEntries(
      ["data", "stringData"].filter((field) => object[field]).map((field) => [field, blank(field)]),
    ),
  };
}

function failure({ command }: Validator, { end, code, stdout, stderr }: Finished): NotEvaluatedError {
  if (end === "missing")
    return new NotEvaluatedError(`${command[0]} is not on PATH`, {
      reason: "binary",
      remedy: "Install it before wetdiff runs.",
    });
  if (end === "timeout" || end === "overflow") {
    const limit =
      end === "timeout"
        ? `ran for more than ${MAX_VALIDATOR_MS / 1000} s`
        : `printed more than ${MAX_VALIDATOR_OUTPUT / 2 ** 20} MiB`;
    return new NotEvaluatedError(`It ${limit}`, { reason: "limit", remedy: REMEDY });
  }
  const said = (stderr.trim() || stdout.toString()).replace(/\s+/g, " ").trim().slice(0, 500);
  const how = code === undefined ? "was killed" : `exited with status ${code}`;
  return new NotEvaluatedError(`It ${how} without a verdict${said && `: ${said}`}`, {
    reason: "system",
    remedy: REMEDY,
  });
}
