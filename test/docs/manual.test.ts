import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { createExampleRepository } from "../../scripts/demo/repository.mjs";
import { buildProgram } from "../../src/cli/program.ts";
import { parseConfig } from "../../src/config/parse.ts";
import { Config } from "../../src/config/schema.ts";
import { CLI } from "../cli/support.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";
import { git } from "../support/repository.ts";

const PAGES = [".", "docs", "examples"].flatMap((folder) =>
  fs.readdirSync(folder).flatMap((name) => (name.endsWith(".md") ? path.join(folder, name) : [])),
);
const tokensOf = (page: string) => new MarkdownIt({ html: true }).parse(fs.readFileSync(page, "utf8"), {});
const blocksOf = (page: string, language: RegExp) =>
  tokensOf(page).flatMap(({ type, info, content }) => (type === "fence" && language.test(info) ? content : []));

/** As GitHub names them. */
function anchorsOf(page: string) {
  return tokensOf(page).flatMap(({ content }, index, all) =>
    all[index - 1]?.type === "heading_open"
      ? content
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-")
      : [],
  );
}

test("every relative link leads to a file, and to a heading if it names one", () => {
  const links = PAGES.flatMap((page) =>
    tokensOf(page)
      .flatMap(({ children }) => children ?? [])
      .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
      .filter((link) => !/^\w+:/.test(String(link)))
      .map((link) => ({ page, link: String(link) })),
  );
  const broken = links.filter(({ page, link }) => {
    const [file, anchor] = link.split("#");
    const target = file ? path.join(path.dirname(page), file) : page;
    return !fs.existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(links.length).toBeGreaterThan(20);
  expect(broken).toEqual([]);
});

test("every config that is shown is valid", async () => {
  const isConfig = (text: string) => Object.hasOwn(Config.shape, /^(\w+):/m.exec(text)?.[1] ?? "");
  const shown = PAGES.flatMap((page) =>
    blocksOf(page, /^ya?ml/)
      .filter(isConfig)
      .map((text) => parseConfig(text, page)),
  );
  expect((await Promise.all(shown)).length).toBeGreaterThan(10);
});

test("the page on the command line names every command and flag", () => {
  const { commands } = buildProgram(undefined as never);
  const words = commands.flatMap((command) => [command.name(), ...command.options.map(({ long }) => long)]);
  const page = fs.readFileSync("docs/cli.md", "utf8");
  expect(words.filter((word) => !new RegExp(`\`${word}[ \`]`).test(page))).toEqual([]);
});

describe("the commands that are shown succeed on the example, in their order", () => {
  const cache = temporaryFolder();
  const scripts = PAGES.map((page) => ({
    page,
    // What reads a cluster's export is run by commands/live-argocd.test.ts.
    lines: blocksOf(page, /^(sh|bash)/)
      .filter((block) => !/^kubectl /m.test(block))
      .flatMap((block) => block.match(/^wetdiff .*/gm) ?? []),
  }));

  test.concurrent.for(scripts.filter(({ lines }) => lines.length > 0))("$page", async ({ lines }, { expect }) => {
    const cwd = temporaryFolder();
    createExampleRepository(cwd);
    git(cwd, "branch", "release", "main");
    const clusters = [{ name: "tokyo", server: "https://tokyo.example.com" }];
    writeFiles(cwd, { ".git/info/exclude": "/*.json", "clusters.json": JSON.stringify(clusters) });
    const script = ['wetdiff() { "$NODE" "$CLI" "$@" --offline; }', ...lines].join("\n");
    const env = {
      ...process.env,
      NODE: process.execPath,
      CLI,
      XDG_CACHE_HOME: cache,
      CACHE: cache,
      TARGET_BRANCH: "main",
    };
    await expect(promisify(execFile)("sh", ["-ec", script], { cwd, env })).resolves.toBeDefined();
  });
});
