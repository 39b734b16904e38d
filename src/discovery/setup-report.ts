import type { Assumption } from "../model/assumption.ts";
import type { Finding } from "../model/finding.ts";
import type { Fleet } from "./find-instances.ts";
import { spellingAssumption } from "./own-url.ts";
import { configFindings, rootFindings } from "./setup-findings.ts";
import { unreadableFileFindings } from "./unreadable-files.ts";

/** What a result says about the run as a whole, and not about one instance. */
export interface SetupReport {
  readonly findings: Finding[];
  readonly notes: string[];
  readonly assumptions: Assumption[];
}

/** Call it once the instances are loaded, since that is when a file turns out to be unreadable. */
export async function setupReportOf(fleet: Fleet): Promise<SetupReport> {
  const { sides, ownUrls } = fleet;
  const { guess, spellings } = ownUrls;
  const excluded = sides.configs.base.exclude?.applications ?? [];
  const notes = [
    guess?.certain && `No Application names this repository's remote, so ${guess.url} is taken to be this repository.`,
    excluded.length > 0 && `The config excludes the Applications that match ${excluded.join(", ")}.`,
  ];
  return {
    findings: [...(await unreadableFileFindings(fleet)), ...rootFindings(fleet), ...configFindings(sides, ownUrls)],
    notes: notes.filter((note) => typeof note === "string"),
    assumptions: spellings.map(spellingAssumption),
  };
}
