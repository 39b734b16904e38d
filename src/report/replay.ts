import { Verdict } from "../model/finding.ts";
import type { Replay, ReplayedCommit } from "../model/replay.ts";
import { counted } from "../support/wording.ts";
import { clipped } from "./document/phrases.ts";
import { distinctFaults } from "./findings.ts";
import { columns } from "./plain.ts";

const FAULTS_PER_COMMIT = 3;
const WIDTH = 140;

/** Each commit's verdict with its worst findings, and then each rule's count. */
export function replayLines({ commits, rules }: Replay): string[] {
  const tally = Verdict.options.map(
    (verdict) => `${commits.filter((each) => each.verdict === verdict).length} ${verdict}`,
  );
  const partial = commits.filter(({ verdict, uncheckedFiles }) => verdict === "passed" && uncheckedFiles.length > 0);
  const caveat = partial.length > 0 ? ` Not fully checked: ${partial.length} of those that passed.` : "";
  const counts = rules.map(({ rule, commits: count, errors, warnings }) => [
    rule,
    ...[count, errors, warnings].map(String),
  ]);
  return [
    ...commits.flatMap(commitLines),
    "",
    `${counted(commits.length, "commit")}: ${tally.join(", ")}.${caveat}`,
    ...(counts.length > 0 ? ["", ...columns([["Rule", "Commits", "Errors", "Warnings"], ...counts])] : []),
  ];
}

function commitLines({ commit, verdict, subject, reason, findings, uncheckedFiles }: ReplayedCommit): string[] {
  const faults = distinctFaults(findings.filter(({ severity }) => severity !== "notice"));
  const details = faults
    .slice(0, FAULTS_PER_COMMIT)
    .map(({ finding: { severity, rule, file, line, message } }) => `${severity} ${rule} ${file}:${line}: ${message}`);
  const more = faults.length > FAULTS_PER_COMMIT ? [`and ${faults.length - FAULTS_PER_COMMIT} more`] : [];
  const unchecked = uncheckedFiles.length > 0 ? [`not fully checked: ${uncheckedFiles.join(", ")}`] : [];
  return [
    clipped(`${commit.slice(0, 10)}  ${verdict.padEnd("incomplete".length)}  ${subject}`, WIDTH),
    ...[reason ?? [], details, more, unchecked].flat().map((line) => `    ${clipped(line, 2 * WIDTH)}`),
  ];
}
