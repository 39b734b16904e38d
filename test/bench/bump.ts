import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parse, stringify } from "yaml";
import { files, serve } from "../remote/support/http.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";
import { REPO_URL } from "../support/repository.ts";
import { argoObject, largeChart } from "./fleets.ts";
import { measureCli } from "./measure.ts";
import { CHANGE, type Scenario } from "./scenarios.ts";
import { stageGenerated } from "./subjects.ts";

const CLUSTERS = ["dev", "staging", "tokyo", "dublin", "oregon"];

/** Two releases of a generated chart with this many megabytes of CRDs, as folders. */
export function generatedReleases(megabytes: number) {
  return [0, 1].map((minor) => writeFiles(temporaryFolder(), largeChart(megabytes, minor)));
}

/** A pull request that moves five clusters from one release to the other. Each is a chart's folder or archive. */
export async function bumpOf(releases: string[], valuesFile?: string) {
  const [from, to] = releases.map(packaged);
  const entries = [to, from].map(({ name, version }) => ({ name, version, urls: [`${version}.tgz`] }));
  const { url } = await serve(
    files({
      "/index.yaml": stringify({ apiVersion: "v1", entries: { [to.name]: entries } }),
      ...Object.fromEntries([from, to].map(({ version, archive }) => [`/${version}.tgz`, fs.readFileSync(archive)])),
    }),
  );
  const { repo } = stageGenerated({
    base: { "argocd/set.yaml": setOf(url, from), "values.yaml": valuesFile ? fs.readFileSync(valuesFile, "utf8") : "" },
    edit: { "argocd/set.yaml": setOf(url, to) },
  });
  const template = (archive: string, cluster: string) => [
    "helm",
    "template",
    cluster,
    archive,
    "--include-crds",
    `--values=${repo}/values.yaml`,
  ];
  return {
    size: CLUSTERS.length,
    // Both sides, so the pull request is worth one loop.
    loop: () => [from, to].flatMap(({ archive }) => CLUSTERS.map((cluster) => template(archive, cluster))),
    scenarios: [
      { name: "diff, cold", loops: 1, run: () => measureCli(["diff", ...CHANGE], { repo, online: true }) },
    ] satisfies Scenario[],
  };
}

function packaged(release: string) {
  const { name, version } = parse(execFileSync("helm", ["show", "chart", release], { encoding: "utf8" }));
  if (!fs.statSync(release).isDirectory()) return { name, version, archive: release };
  const folder = temporaryFolder();
  execFileSync("helm", ["package", release, "--destination", folder]);
  return { name, version, archive: path.join(folder, `${name}-${version}.tgz`) };
}

/** The release is named for its cluster, so that each renders objects of its own. */
function setOf(repoURL: string, { name, version }: { name: string; version: string }) {
  const helm = { releaseName: "{{cluster}}", valueFiles: ["$values/values.yaml"] };
  const sources = [
    { repoURL, chart: name, targetRevision: version, helm },
    { repoURL: REPO_URL, ref: "values" },
  ];
  const destination = { server: "https://{{cluster}}.example.com", namespace: name };
  const syncPolicy = { syncOptions: ["ServerSideApply=true", "CreateNamespace=true"] };
  const template = {
    metadata: { name: `${name}-{{cluster}}` },
    spec: { project: "default", sources, destination, syncPolicy },
  };
  const generators = [{ list: { elements: CLUSTERS.map((cluster) => ({ cluster })) } }];
  return argoObject("ApplicationSet", { metadata: { name, namespace: "argocd" }, spec: { generators, template } });
}
