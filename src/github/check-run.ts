import { randomUUID } from "node:crypto";
import type { RuleName, Severity } from "../model/rules.ts";
import type { GitHub } from "./client.ts";
import { writeOnce } from "./retry.ts";

const ANNOTATIONS_PER_REQUEST = 50;
const TITLE_LENGTH = 255;
/** GitHub takes 64 KB, and a UTF-16 unit is at most three bytes. */
const MESSAGE_LENGTH = 20_000;
const LEVELS = { error: "failure", warning: "warning", notice: "notice" } as const;

export interface Annotation {
  readonly file: string;
  readonly line: number;
  readonly rule: RuleName;
  readonly severity: Severity;
  readonly title: string;
  readonly message: string;
}

export interface CheckRun {
  readonly name: string;
  readonly commit: string;
  readonly conclusion: "success" | "failure";
  readonly title: string;
  /** Markdown, within the budget of a comment. */
  readonly summary: string;
  readonly annotations: readonly Annotation[];
}

/** Creates a finished check run with all its annotations. Each update appends, so none may be sent twice. */
export async function publishCheckRun({ api, repository }: GitHub, run: CheckRun): Promise<void> {
  const outputFrom = (start: number) => ({
    title: run.title.slice(0, TITLE_LENGTH),
    summary: run.summary,
    annotations: run.annotations.slice(start, start + ANNOTATIONS_PER_REQUEST).map((annotation) => ({
      path: annotation.file,
      start_line: annotation.line,
      end_line: annotation.line,
      annotation_level: LEVELS[annotation.severity],
      title: annotation.title.slice(0, TITLE_LENGTH),
      message: annotation.message.slice(0, MESSAGE_LENGTH),
    })),
  });

  const externalId = randomUUID();
  const fields = { name: run.name, head_sha: run.commit, external_id: externalId, conclusion: run.conclusion };
  const id = await writeOnce({
    write: async (request) =>
      (await api.checks.create({ ...repository, ...fields, output: outputFrom(0), request })).data.id,
    find: async () => {
      const { data } = await api.checks.listForRef({
        ...repository,
        ref: run.commit,
        check_name: run.name,
        filter: "all",
        per_page: 100,
      });
      return data.check_runs.find((found) => found.external_id === externalId)?.id;
    },
  });

  const target = { ...repository, check_run_id: id };
  for (let sent = ANNOTATIONS_PER_REQUEST; sent < run.annotations.length; sent += ANNOTATIONS_PER_REQUEST) {
    await writeOnce<unknown>({
      write: (request) => api.checks.update({ ...target, output: outputFrom(sent), request }),
      find: async () => ((await api.checks.get(target)).data.output.annotations_count > sent ? id : undefined),
    });
  }
}
