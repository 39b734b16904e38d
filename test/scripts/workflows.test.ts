import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ACTION_REFERENCE } from "../../src/support/project.ts";
import { createRepository } from "../support/repository.ts";

const read = (file: string) => fs.readFileSync(file, "utf8");
const filesIn = (folder: string, extension: string) =>
  fs.readdirSync(folder).flatMap((name) => (name.endsWith(extension) ? `${folder}/${name}` : []));

/** The Action is named by its path, so that actionlint also checks its inputs and outputs against action.yml. */
function lint(workflows: [name: string, text: string][]) {
  const files = workflows.map(([name, text]) => [`.github/workflows/${name}`, text.replaceAll(ACTION_REFERENCE, "./")]);
  const cwd = createRepository({
    "action.yml": read("action.yml"),
    "dist/action.js": "",
    ...Object.fromEntries(files),
  });
  const { error, stdout, stderr } = spawnSync("actionlint", ["-oneline"], { cwd, encoding: "utf8" });
  if (error) throw error;
  return stdout + stderr;
}

test("the project's workflows, the examples and those that the manual shows pass actionlint", () => {
  const own = [".github/workflows", "examples/workflows"].flatMap((folder) => filesIn(folder, ".yaml"));
  const blocks = [...filesIn(".", ".md"), ...filesIn("docs", ".md")].flatMap((page) => [
    ...read(page).matchAll(/```ya?ml\n([^]*?)```/g),
  ]);
  const shown = blocks.map(([, text]) => text).filter((text) => /^jobs:/m.test(text));
  expect(shown.length).toBeGreaterThan(3);
  const named = own.map((file): [string, string] => [file.split("/").at(-1)!, read(file)]);
  expect(lint([...named, ...shown.map((text, index): [string, string] => [`shown-${index}.yaml`, text])])).toBe("");
});

test("an input that the Action lacks is caught", () => {
  const text = `${read("examples/workflows/wetdiff.yaml")}        with: { fail-of: never }\n`;
  expect(lint([["typo.yaml", text]])).toContain("fail-of");
});

test.each(["forks-plan", "shards"])("%s.yaml, which replaces the usual workflow, has all its triggers", (name) => {
  const triggers = (file: string) => parse(read(`examples/workflows/${file}.yaml`)).on;
  expect(triggers(name)).toEqual(triggers("wetdiff"));
});
