import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseManifests } from "../../src/kubernetes/yaml/index.ts";
import { UsageError } from "../../src/support/errors.ts";
import { objectAt, stringAt } from "../../src/support/json.ts";
import { memoize } from "../../src/support/memo.ts";
import type { Plan } from "../../src/model/plan.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";
import { createPullRequest, git } from "../support/repository.ts";
import { type RandomFleet, randomFleet, sideOf } from "./random-fleet.ts";
import { plan, RUNS, SEED } from "./support.ts";

// Whenever helm, kustomize and jsonnet give other output at head than at base, the plan shows it or is incomplete.

type Side = ReturnType<typeof sideOf>;

const samples = fc.sample(randomFleet, { seed: SEED, numRuns: RUNS, unbiased: true });
const tally = { samples: 0, differed: 0, shown: 0, incomplete: 0 };
const outputs = new Map<string, string>();

test.each(samples.map((fleet, index) => [index, fleet] as const))("random fleet %i", async (_, fleet) => {
  const [base, head] = [sideOf(fleet, "base"), sideOf(fleet, "head")];
  const [before, after] = [deployedBy(base), deployedBy(head)];
  const differing = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
  const result = await planOf(fleet, base, head);
  const about = JSON.stringify(fleet);
  tally.samples++;
  if (differing.length > 0) tally.differed++;

  if (result === undefined || result.verdict === "incomplete") {
    tally.incomplete++;
    const lacksFacts = fleet.missingBlob !== undefined || fleet.services.some(({ definedBy }) => definedBy === "set");
    expect(lacksFacts, `Incomplete, though git holds everything: ${about}`).toBe(true);
    return;
  }
  expect(shownIn(result), about).toEqual(differing.sort());
  if (differing.length > 0) tally.shown++;
});

test("the plans showed most of the differences, and were not just incomplete", () => {
  console.info(tally);
  expect(tally.shown).toBeGreaterThan(tally.differed / 2);
});

/** Undefined when the run ends with exit 2 and no plan. */
async function planOf({ missingBlob }: RandomFleet, base: Side, head: Side) {
  const deletions = Object.fromEntries(Object.keys(base.files).map((file) => [file, null]));
  const repo = createPullRequest(base.files, { ...deletions, ...head.files });
  if (missingBlob !== undefined) {
    const files = [
      ...Object.keys(base.files).map((file) => `main:${file}`),
      ...Object.keys(head.files).map((file) => `HEAD:${file}`),
    ];
    const id = git(repo, "rev-parse", files[missingBlob % files.length]);
    fs.rmSync(path.join(repo, ".git/objects", id.slice(0, 2), id.slice(2)));
  }
  return plan(repo).catch((error: unknown) => {
    if (error instanceof UsageError) return undefined;
    throw error;
  });
}

/** A set's Applications go by the set's name, as only the live Argo CD knows their clusters. */
function shownIn({ applications }: Plan) {
  const shown = applications.filter(({ status }) => ["added", "removed", "changed"].includes(status));
  return [...new Set(shown.map(({ name }) => name.split("-")[0]))].sort();
}

/** The output of each Application and set under the roots, by name. */
function deployedBy(side: Side) {
  const deployed: Record<string, string> = {};
  const follow = (output: string) => {
    for (const { object } of parseManifests(output)) {
      if (object.apiVersion !== "argoproj.io/v1alpha1") continue;
      const application = object.kind === "ApplicationSet" ? objectAt(object, "spec", "template") : object;
      const rendered = renderByHand(stringAt(application, "spec", "source", "path")!, side);
      deployed[stringAt(object, "metadata", "name")!] = rendered;
      follow(rendered);
    }
  };
  for (const root of side.roots) follow(renderByHand(root, side));
  return deployed;
}

/** Runs the tool that Argo CD would pick. The samples have few distinct sources, so each is run once. */
function renderByHand(source: string, { files }: Side) {
  const within = (folder: string) => Object.entries(files).filter(([file]) => `${file}/`.startsWith(`${folder}/`));
  const inputs = Object.fromEntries([...within(source), ...within("shared")]);
  const run = (program: string, ...args: string[]) =>
    memoize(outputs, JSON.stringify(inputs), () => {
      const cwd = temporaryFolder();
      writeFiles(cwd, inputs);
      return execFileSync(program, args, { cwd, encoding: "utf8" });
    });
  if (`${source}/Chart.yaml` in files) return run("helm", "template", source);
  if (`${source}/kustomization.yaml` in files) return run("kustomize", "build", source);
  const texts = within(source).flatMap(([file, text]) => {
    if (!file.endsWith(".jsonnet")) return file.endsWith(".yaml") ? (text as string) : [];
    return [JSON.parse(run("jsonnet", file))].flat().map((object) => JSON.stringify(object));
  });
  return texts.map((text) => `# A document\n${text}\n`).join("---\n");
}
