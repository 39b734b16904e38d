import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { wetdiff } from "../support/cli.ts";
import { type Files, readFiles } from "../support/files.ts";
import { createRepository } from "../support/repository.ts";
import { application, configMap, stream } from "../support/review.ts";

async function init(repoURL: string, files: Files = {}, flags: string[] = []) {
  const web = stream(application("web", { source: { repoURL } }));
  const fleet = { "argocd/web.yaml": web, "apps/web/map.yaml": stream(configMap("map", {})) };
  const cwd = createRepository({ ...fleet, ...files }, repoURL);
  const { stdout } = await wetdiff(["init", "--offline", ...flags], { cwd });
  return { stdout, written: stdout.match(/(?<=^Wrote )\S+(?=\.$)/gm), files: readFiles(cwd) };
}

describe.concurrent("init writes the pipeline for the forge", () => {
  test.each<[string, Files, string[], string]>([
    ["https://codeberg.org/example/gitlab.git", {}, [], ".forgejo"],
    ["https://codeberg.org/example/fleet.git", { ".github/workflows/lint.yaml": "" }, [], ".github"],
    ["ssh://git@gitea.example.com:2222/example/fleet.git", {}, [], ".gitea"],
    ["https://git.example.com/example/fleet.git", { ".gitea/CODEOWNERS": "" }, [], ".gitea"],
    ["https://github.com/example/fleet.git", { ".gitlab-ci.yml": "" }, [], ".github"],
    ["https://github.com/example/fleet.git", {}, ["--forge", "forgejo"], ".forgejo"],
  ])("%s with %j and %j", async (url, files, flags, folder) => {
    expect((await init(url, files, flags)).written).toEqual([`${folder}/workflows/wetdiff.yaml`, ".wetdiff.yaml"]);
  });

  test("on GitLab the job is included, and an existing pipeline is never replaced", async () => {
    const { files } = await init("git@gitlab.com:example/fleet.git");
    expect(parse(files[parse(files[".gitlab-ci.yml"]).include[0].local]).wetdiff.script).toContain("wetdiff ci");
    const kept = await init("https://git.example.com/example/fleet.git", { ".gitlab-ci.yml": "mine: {}\n" }, [
      "--force",
    ]);
    expect(kept.files[".gitlab-ci.yml"]).toBe("mine: {}\n");
    expect(kept.stdout).toContain("under `include`");
  });
});

test("init offers a plugin that git defines, commented out", async () => {
  const spec = { generate: { command: ["cue", "export"] } };
  const plugin = stream({ kind: "ConfigManagementPlugin", metadata: { name: "cue" }, spec });
  const { files } = await init("https://github.com/example/fleet.git", { "plugins/plugin.yaml": plugin });
  expect(files[".wetdiff.yaml"]).toMatch(/^# plugins:\n[^]*^# +name: cue$/m);
  expect(parse(files[".wetdiff.yaml"]).plugins).toBeUndefined();
});
