import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Ajv } from "ajv";
import { extract } from "tar";
import { expect, test } from "vitest";
import { pullRequest } from "../action/support/events.ts";
import { configMap, openPullRequest } from "../action/support/fleet.ts";
import type { Hub } from "../action/support/hub.ts";
import { runAction } from "../action/support/runner.ts";
import { temporaryFolder } from "../support/files.ts";
import { commit } from "../support/repository.ts";

interface Operation {
  operationId: string;
  requestBody?: { content: Record<string, { schema: { properties: object } }> };
}

/** The package unpacks to over 400 MB, so it is no dependency. One file of it is enough. */
async function githubDescription(): Promise<Record<string, Record<string, Operation>>> {
  const [cwd, name] = [temporaryFolder(), "package/generated/api.github.com.json"];
  const archive = execFileSync("npm", ["pack", "--silent", "@octokit/openapi@24.0.0"], { cwd, encoding: "utf8" });
  await extract({ cwd, file: path.join(cwd, archive.trim()) }, [name]);
  return JSON.parse(fs.readFileSync(path.join(cwd, name), "utf8")).paths;
}

/** The operation that a request is for, and what is wrong with its body. */
function check(paths: Awaited<ReturnType<typeof githubDescription>>, { line, body }: Hub["writes"][number]) {
  const [method, route] = line.replace("/api/v3", "").split(" ");
  const fits = (template: string) =>
    new RegExp(`^${template.replace("{owner}/{repo}", "example/fleet").replace(/\{\w+\}/g, "\\d+")}$`).test(route);
  const { operationId, requestBody } = paths[Object.keys(paths).find(fits)!][method.toLowerCase()];
  const schema = { ...requestBody?.content["application/json"].schema, additionalProperties: false };
  const ajv = new Ajv({ strict: false, validateFormats: false, allErrors: true });
  return { operationId, faults: ajv.validate(schema, body) ? [] : [`${line}: ${ajv.errorsText()}`] };
}

test("every write of the Action fits GitHub's OpenAPI description", { timeout: 300_000 }, async () => {
  const maps = (value: string) =>
    Object.fromEntries(
      Array.from({ length: 60 }, (_, n) => [`production/${n}.yaml`, configMap(`map-${n}`, "x").replace('"x"', value)]),
    );
  const hub = await openPullRequest(maps("1"));
  for (const id of [1, 2])
    hub.comments.push({ id, body: "<!-- wetdiff id= started=1 -->\n", user: { login: hub.login } });
  await runAction(hub, pullRequest(hub));
  commit(hub.repository, maps("one"));
  hub.comments = [];
  await runAction(hub, pullRequest(hub));

  const paths = await githubDescription();
  const checked = hub.writes.filter(({ line }) => line.includes("/repos/")).map((write) => check(paths, write));
  expect(checked.flatMap(({ faults }) => faults)).toEqual([]);
  expect([...new Set(checked.map(({ operationId }) => operationId))].sort()).toEqual([
    "checks/create",
    "checks/update",
    "issues/create-comment",
    "issues/delete-comment",
    "issues/update-comment",
    "pulls/create-review-comment",
    "pulls/delete-review-comment",
  ]);
  const misspelt = { line: "POST /repos/example/fleet/issues/7/comments", body: { text: "Hello" } };
  expect(check(paths, misspelt).faults).toHaveLength(1);
});
