import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { DEFAULT_ARGOCD_VERSION } from "../../src/argocd/version.ts";
import { kubeMinorOf } from "../../src/kubernetes/built-in-kinds.ts";
import { nearestRelease } from "../../src/kubernetes/server/schema/types.ts";

// docs/parity.md lists the upstream files to compare for a new release by searching for these lines.
const HEADER = /^\/\/ Mirrors (?<project>[\w./ -]+) v?(?<version>\d+(?:\.\d+)+): [\w./-]+(?:, [\w./-]+)*\.$/;
const SOURCE = path.join(import.meta.dirname, "../../src");

const mentions = fs
  .readdirSync(SOURCE, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) => {
    const lines = fs.readFileSync(path.join(SOURCE, file), "utf8").match(/^\s*(?:\/\/|\/?\*).*\bMirrors .*/gm) ?? [];
    return lines.map((line) => ({ file, line: line.replace(/^\n+/, "") }));
  });
const headers = mentions.flatMap(({ line }) => HEADER.exec(line)?.groups ?? []);

function versionsOf(project: string): string[] {
  return [...new Set(headers.filter((header) => header.project === project).map(({ version }) => version))];
}

test("every Mirrors comment is a whole line with a project, a version and paths", () => {
  expect(headers).not.toEqual([]);
  expect(mentions.filter(({ line }) => !HEADER.test(line))).toEqual([]);
});

test("each project is mirrored at one version", () => {
  for (const project of new Set(headers.map((header) => header.project))) {
    expect(versionsOf(project), project).toHaveLength(1);
  }
});

test("the mirrored Argo CD is the default one, and the mirrored Kubernetes has schemas", () => {
  expect(versionsOf("Argo CD")[0].split(".").slice(0, 2).join(".")).toBe(DEFAULT_ARGOCD_VERSION);
  const minor = kubeMinorOf(versionsOf("Kubernetes")[0]);
  expect(nearestRelease(minor)).toBe(minor);
});

test.each([
  ["Argo CD", "expand.yaml", "Argo CD v"],
  ["Argo CD", "project.yaml", "Argo CD v"],
  ["Argo CD", "render.yaml", "Argo CD v"],
  ["Argo CD", "template.json", "Argo CD v"],
  ["Go", "template-generated.json", "Go "],
  ["sprig", "template-generated.json", "sprig "],
  ["Kubernetes", "api.yaml", "kube-apiserver "],
])("the mirrored %s is the one that %s was recorded from", (project, file, prefix) => {
  const text = fs.readFileSync(path.join(import.meta.dirname, "fixtures", file), "utf8");
  const { source, origin } = file.endsWith(".json") ? JSON.parse(text) : parse(text, { maxAliasCount: -1 });
  expect(source ?? origin).toContain(prefix + versionsOf(project)[0]);
});
