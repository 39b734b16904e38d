import type { ApplicationChange } from "../../model/application-change.ts";
import type { ChangedFile, Plan } from "../../model/plan.ts";
import { changesOnMerge, environmentsOf, survives } from "../../queries/plan.ts";
import { groupBy } from "../../support/memo.ts";
import { withoutEnvironment } from "../../support/own-name.ts";
import { AMPLE_ROOM, plainText } from "../document/blocks.ts";
import { crdSection } from "../document/crds.ts";
import { additionsSection } from "../document/inventory.ts";
import { capitalised } from "../document/phrases.ts";
import { planLayout } from "../document/plan.ts";
import { countObjects } from "../groups/counts.ts";
import { applicationRemarks, fileRemark, planNotes } from "../remarks.ts";
import { isPromoted, summaryOf } from "../verdict.ts";
import { applicationId, pageChanges } from "./page-changes.ts";
import { pageFindings } from "./page-findings.ts";
import type { Page, PageApplication, PageFile } from "./page.ts";

/** The plan in the words and the shape that the page shows. Its verdict, overview and groups are the comment's. */
export function pageOf(plan: Plan): Page {
  const environments = environmentsOf(plan.applications, plan.environments);
  const byEnvironment = groupBy(plan.applications, ({ environment }) => environment);
  const applications = environments.flatMap((environment) => byEnvironment.get(environment) ?? []);
  const comment = planLayout(plan);
  const changes = pageChanges(applications, comment, plan.fullDiffs);
  const head = plan.workingTree ? "the working tree" : plan.head.slice(0, 7);
  return {
    verdict: plan.verdict,
    headline: plainText(capitalised(summaryOf(plan))),
    subject: `${head} against ${plan.base.slice(0, 7)}, into ${plan.targetBranch}`,
    overview: [
      ...comment.overview(AMPLE_ROOM),
      ...additionsSection(applications, AMPLE_ROOM),
      ...crdSection(comment.targets, plan.findings, AMPLE_ROOM),
    ],
    environments,
    applications: applications.map(pageApplication),
    ...changes,
    findings: pageFindings(plan.findings, applications, changes),
    notes: planNotes(plan),
    files: filesOf(plan),
  };
}

/** Plans of 1.0.0 name only the files that nothing reads. */
function filesOf({ files, unreadFiles }: Plan): PageFile[] {
  const all = files ?? unreadFiles.map((path): ChangedFile => ({ path, state: "unread" }));
  return all.map((file) => ({ path: file.path, state: fileRemark(file) }));
}

function pageApplication(app: ApplicationChange): PageApplication {
  const changes = changesOnMerge(app) || isPromoted(app);
  const isUnknown = app.affected && app.reason !== undefined;
  return {
    id: applicationId(app),
    name: app.name,
    row: withoutEnvironment(app.name, app.environment),
    environment: app.environment,
    status: survives(app) ? "kept" : changes && app.status === "unchanged" ? "changed" : app.status,
    impact: changes ? "changes" : isUnknown ? "unknown" : "none",
    tally: tallyOf(app),
    causes: app.causes ?? [],
    remarks: applicationRemarks(app),
  };
}

function tallyOf(app: ApplicationChange): string {
  const counts = countObjects([app], ({ resources, promotion }) => [...resources, ...(promotion?.resources ?? [])]);
  const signs = { "+": counts.added, "~": counts.changed, "−": counts.deleted, "○": counts["left running"] };
  return Object.entries(signs)
    .flatMap(([sign, count]) => (count > 0 ? `${sign}${count}` : []))
    .join(" ");
}
