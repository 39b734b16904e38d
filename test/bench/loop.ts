import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import pLimit from "p-limit";
import { repositoryIdentity } from "../../src/argocd/repository-url.ts";
import type { Application, ApplicationSource } from "../../src/model/argocd.ts";
import { temporaryFolder } from "../support/files.ts";
import { git } from "../support/repository.ts";
import type { Measure } from "./measure.ts";
import type { Subject } from "./subjects.ts";

/** The bare loop's work: one renderer process for each Application whose one source is a folder of this repository. */
export function loopCommands({ repo, url }: Subject, applications: Application[]): string[][] {
  const tree = temporaryFolder();
  git(repo, "checkout-index", "--all", `--prefix=${tree}/`);
  const prepared = new Set<string>();
  return applications.flatMap((application) => {
    const { source } = application.spec;
    if (!source?.path || repositoryIdentity(source.repoURL ?? "") !== repositoryIdentity(url)) return [];
    const folder = path.join(tree, source.path);
    const names = fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder) : [];
    if (names.some((name) => /^kustomization(\.ya?ml)?$/i.test(name))) return [["kustomize", "build", folder]];
    if (!names.includes("Chart.yaml")) {
      const flags = jsonnetFlags(source, tree);
      return names
        .filter((name) => name.endsWith(".jsonnet"))
        .map((name) => ["jsonnet", ...flags, path.join(folder, name)]);
    }
    if (!prepared.has(folder)) vendorLocalCharts(folder);
    prepared.add(folder);
    const { metadata, spec } = application;
    const release = [
      source.helm?.releaseName ?? metadata.name,
      folder,
      "--namespace",
      spec.destination.namespace || "default",
    ];
    return [["helm", "template", ...release, "--include-crds", ...valueFlags(source, tree, folder)]];
  });
}

/** Runs the commands on every core, and discards what they print. */
export async function runLoop(commands: string[][]): Promise<Measure & { failed: number }> {
  const start = performance.now();
  const codes = await pLimit(os.availableParallelism()).map(commands, async ([program, ...args]) => {
    const [code] = await once(spawn(program, args, { stdio: "ignore" }), "exit");
    return code;
  });
  return {
    seconds: (performance.now() - start) / 1000,
    processes: commands.length,
    failed: codes.filter((code) => code !== 0).length,
  };
}

function vendorLocalCharts(folder: string) {
  const text = fs.readFileSync(path.join(folder, "Chart.yaml"), "utf8");
  const isLocal = text.includes("file://") && !/repository:\s*["']?(https?|oci):/.test(text);
  if (isLocal) spawnSync("helm", ["dependency", "update", "--skip-refresh", folder]);
}

function valueFlags({ helm = {} }: ApplicationSource, tree: string, folder: string) {
  const named = (helm.valueFiles ?? []).map((file) => path.join(file.startsWith("/") ? tree : folder, file));
  const files = named.filter((file) => fs.existsSync(file));
  const inline = helm.valuesObject ? JSON.stringify(helm.valuesObject) : helm.values;
  if (inline) {
    const file = path.join(tree, `${randomUUID()}.yaml`);
    fs.writeFileSync(file, inline);
    files.push(file);
  }
  const parameters = (helm.parameters ?? []).map(
    ({ name, value = "", forceString }) =>
      `--set${forceString ? "-string" : ""}=${name}=${value.replaceAll(",", "\\,")}`,
  );
  return [...files.map((file) => `--values=${file}`), ...parameters];
}

function jsonnetFlags({ directory }: ApplicationSource, tree: string) {
  const { libs = [], tlas = [], extVars = [] } = directory?.jsonnet ?? {};
  const variables = Object.entries({ tla: tlas, ext: extVars }).flatMap(([kind, list]) =>
    list.flatMap(({ name, value, code }) => [`--${kind}-${code ? "code" : "str"}`, `${name}=${value}`]),
  );
  return [...libs.flatMap((lib) => ["--jpath", path.join(tree, lib)]), ...variables];
}
