import type { Plan } from "../../src/model/plan.ts";
import { type Files, temporaryFolder, writeFiles } from "../support/files.ts";
import { addCommit, commit, createRepository, git } from "../support/repository.ts";
import { readFixture } from "./fixture.ts";

type Choice<T> = T | T[];

/** `head`, and each of `branches` and `tags`, is one commit on top of `base`. `others` are further repositories, by URL. */
export interface PullRequestCase {
  name: string;
  about: string;
  base: Files;
  head: Files;
  branches?: Record<string, Files>;
  tags?: Record<string, Files>;
  others?: Record<string, Files>;
  args?: string[];
  expect: {
    exit: Choice<number>;
    /** Each must, or must not, match a finding. `message` is a substring. */
    findings?: Record<string, Choice<unknown>>[];
    noFindings?: Record<string, Choice<unknown>>[];
    applications?: Record<
      string,
      { status?: Choice<string>; environment?: string; resources?: string[]; promotion?: string[] }
    >;
    /** Text in the JSON plan or the error. */
    says?: string[];
    /** Text in the Markdown; text with the most times that it may stand there; its most bytes. */
    shown?: string[];
    folded?: Record<string, number>;
    comment?: number;
    /** Text in no format; text that may stand in the Markdown only as code. */
    hidden?: string[];
    inert?: string[];
  };
}

/** Where a fixture has a table of `documents`, a file may be a list of their names. */
export function readCases(file: string): PullRequestCase[] {
  const { documents = {}, cases } = readFixture(file);
  const spellOut = (files: Files) =>
    Object.fromEntries(
      Object.entries(files).map(([path, content]) => [
        path,
        Array.isArray(content) ? content.map((name) => documents[name]).join("---\n") : content,
      ]),
    );
  return cases.map((item: PullRequestCase) => ({ ...item, base: spellOut(item.base), head: spellOut(item.head) }));
}

/** Stands for a secret of the machine's. */
export const CANARY = "canary-5f1c9e7a";

/** Builds the case's repositories. `%OUTSIDE%` becomes a folder outside them that holds the canary. */
export function stage(template: PullRequestCase) {
  const secret = `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${CANARY}\ntoken: ${CANARY}\n`;
  const outside = writeFiles(temporaryFolder(), {
    "secret.yaml": secret,
    "templates/secret.yaml": secret,
    "kustomization.yaml": "resources: [secret.yaml]\n",
    "Chart.yaml": "apiVersion: v2\nname: outside\nversion: 1.0.0\n",
  });
  const staged: PullRequestCase = JSON.parse(
    JSON.stringify(template).replaceAll("%OUTSIDE%", outside.replaceAll("\\", "/")),
  );

  const repo = createRepository(staged.base);
  for (const [name, files] of Object.entries(staged.tags ?? {})) {
    git(repo, "checkout", "--quiet", "--detach", "main");
    git(repo, "tag", "--annotate", "--message", name, name, commit(repo, files));
  }
  for (const [name, files] of Object.entries({ ...staged.branches, "pull-request": staged.head })) {
    git(repo, "checkout", "--quiet", "-b", name, "main");
    addCommit(repo, files);
  }
  const repoMap = Object.entries(staged.others ?? {}).map(([url, files]) => ({
    url,
    directory: createRepository(files, url),
  }));
  return { repo, repoMap, outside };
}

export function matchesFinding(finding: Plan["findings"][number], wanted: Record<string, unknown>) {
  return Object.entries(wanted).every(([key, value]) =>
    key === "message"
      ? finding.message.includes(String(value))
      : [value].flat().includes(finding[key as keyof typeof finding]),
  );
}

/** Markdown less its code, which leaves what is live markup. Throws if a fence stays open. */
export function proseOf(markdown: string) {
  const prose: string[] = [];
  let open = "";
  for (const line of markdown.split(/\r\n?|\n/)) {
    const fence = /^ {0,3}(~{3,}|`{3,}(?!.*`))/.exec(line)?.[1];
    if (!open && fence) open = fence;
    else if (!open) prose.push(line);
    else if (fence?.startsWith(open) && line.trim() === fence) open = "";
  }
  if (open) throw new Error("The Markdown leaves a fence open.");
  return prose.join("\n").replace(/<code>[^<]*<\/code>|(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)/g, "");
}
