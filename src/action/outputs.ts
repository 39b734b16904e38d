import fs from "node:fs/promises";
import path from "node:path";
import * as core from "@actions/core";
import { changedEnvironments, hasDiff } from "../queries/plan.ts";
import { renderHtml } from "../report/html/index.ts";
import { renderMarkdown } from "../report/markdown/index.ts";
import { renderSarif } from "../report/sarif.ts";
import { toJsonText } from "../support/json.ts";
import { idSuffix, type Job } from "./job.ts";
import type { Planned } from "./plan.ts";

/** Writes the reports outside the checkout, and sets the outputs. Gives the HTML report's path. */
export async function writeOutputs(job: Job, { plan, testMergeFindings = plan.findings }: Planned): Promise<string> {
  core.setOutput("verdict", plan.verdict);
  core.setOutput("has-diff", hasDiff(plan));
  core.setOutput("changed-environments", changedEnvironments(plan));

  const folder = await fs.mkdtemp(path.join(job.temporary, "wetdiff-reports-"));
  // An unzipped artifact takes its file's name, which must be unique in the run.
  const name = `wetdiff${idSuffix(job)}${job.attempt > 1 ? `.${job.attempt}` : ""}`;
  async function write(output: string, extension: string, text: string): Promise<string> {
    const file = path.join(folder, `${name}.${extension}`);
    await fs.writeFile(file, text);
    core.setOutput(output, file);
    return file;
  }
  await write("json-report", "json", toJsonText(plan));
  await write("markdown-report", "md", renderMarkdown(plan));
  await write("sarif-report", "sarif", renderSarif({ findings: testMergeFindings }));
  return write("html-report", "html", renderHtml(plan));
}
