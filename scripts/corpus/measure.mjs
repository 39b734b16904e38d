import fs from "node:fs";
import path from "node:path";
import { run } from "../setup/run.mjs";
import { digestOfApplication, digestOfObjects } from "./digests.mjs";

const idOf = ({ instance, namespace, name }) => `${instance}/${namespace}/${name}`;

/**
 * Compares what wetdiff makes of a clone with the folder `record`, which test/corpus/README.md describes.
 * `equal` counts the Applications that match with the config, and `discovered` those found with no roots given.
 */
export async function measure(record, { clone, cli, cacheDir }) {
  const { url, branch, commit } = readSource(record);
  const expected = readApplications(record);
  async function applications(command, configName, ...flags) {
    const config = path.resolve(record, configName);
    const args = [cli, command, ...flags, "--offline", "--format", "json", "--cache-dir", cacheDir];
    args.push("--repo", clone, "--repo-url", url, "--target-branch", branch, "--ref", commit);
    if (fs.existsSync(config)) args.push("--config", config);
    // The exit status is not 0 when an Application fails to render, which some do in Argo CD too.
    const json = await run(process.execPath, args).catch((error) => error.stdout || Promise.reject(error));
    return JSON.parse(json).applications;
  }
  const byId = (list) => new Map(list.map((app) => [idOf(app), app]));
  const listed = byId(await applications("apps", "wetdiff.yaml"));
  const rendered = byId(await applications("render", "wetdiff.yaml", "--secrets", "include"));
  const found = await applications("apps", "clusters.yaml");

  const differences = expected.flatMap((want) => {
    const difference = differenceOf(want, listed.get(want.id), rendered.get(want.id));
    return difference ? `${want.id}: ${difference}` : [];
  });
  const extra = [...listed.keys()].filter((id) => !expected.some((want) => want.id === id));
  const missed = undiscovered(expected, found);
  return {
    total: expected.length,
    equal: expected.length - differences.length,
    discovered: expected.length - missed.length,
    problems: [
      ...differences,
      ...extra.map((id) => `${id}: Argo CD has no such Application`),
      ...missed.map(({ id }) => `${id}: not discovered`),
    ],
  };
}

export function readSource(record) {
  return JSON.parse(fs.readFileSync(path.join(record, "source.json"), "utf8"));
}

function readApplications(record) {
  const lines = fs.readFileSync(path.join(record, "applications.tsv"), "utf8").trim().split(/\r?\n/);
  return lines.map((line) => {
    const [id, manifest, objects, ...varying] = line.split("\t");
    return { id, manifest, objects, varying };
  });
}

function differenceOf(want, listed, rendered) {
  if (!listed || !rendered) return "missing";
  if (digestOfApplication(listed.manifest) !== want.manifest) return "its manifest differs";
  const { status, reason, objects } = rendered;
  if (want.objects === "failed") return status === "failed" ? undefined : `${status}, but Argo CD fails to render it`;
  if (want.objects === "unknown" && status !== "failed") return undefined;
  if (status !== "rendered") return `${status}: ${reason}`;
  const { namespace } = listed.manifest.spec.destination;
  return digestOfObjects(objects, { namespace, varying: want.varying }) === want.objects
    ? undefined
    : "its objects differ";
}

/** Discovery names instances as it likes, so each Application that it finds answers for one of equal name and manifest. */
function undiscovered(expected, found) {
  const unused = found.map(({ name, manifest }) => `${name} ${digestOfApplication(manifest)}`);
  return expected.filter(({ id, manifest }) => {
    const index = unused.indexOf(`${path.posix.basename(id)} ${manifest}`);
    if (index !== -1) unused.splice(index, 1);
    return index === -1;
  });
}
