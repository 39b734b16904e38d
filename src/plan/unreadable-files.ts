import { asFault, NotEvaluatedError } from "../model/errors.ts";
import type { Finding } from "../model/finding.ts";
import type { Fleet } from "../model/fleet.ts";
import type { Host } from "../model/host.ts";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { childOf } from "../render/paths.ts";
import type { Ends } from "./ends.ts";
import { inputsOf, isAmong, withFolders } from "./inputs.ts";
import { runFinding } from "./run-findings.ts";

/**
 * The files that could not be read, and whose content matters though no Application lists them among its inputs. One that
 * does fails by itself, with the file's name.
 */
export async function unreadableFileFindings(
  host: Host,
  fleets: { readonly ends: Ends; readonly base: Fleet; readonly head: Fleet },
): Promise<Finding[]> {
  if (host.failedReads.size === 0) return [];
  const { searchedFiles } = await import("../discovery/search/scan.ts");
  const { configs, changedFiles } = fleets.ends;
  const findings = new Map<string, Finding>();
  for (const end of ["base", "head"] as const) {
    const { snapshot, instances } = fleets[end];
    const inputs = new Set(instances.flatMap((instance) => [...inputsOf(instance)]));
    const report = async (entry: TreeEntry, reading: () => Promise<unknown>, consequence: string): Promise<void> => {
      if (!host.failedReads.has(entry.id) || isAmong(entry.path, inputs)) return;
      const fault = await reading().catch(asFault);
      if (!(fault instanceof NotEvaluatedError)) return;
      const message = `${fault.message} ${fault.remedy} ${consequence}`;
      const severity = fault.lack === "offline" ? "warning" : "error";
      findings.set(entry.path, runFinding("not-evaluated", severity, { message, file: entry.path, line: 1 }));
    };
    const config = configs[end];
    const mayHoldApplications = `The file may hold Applications. If it does not, list it under exclude.paths in ${configs.path}.`;
    for (const entry of config.instances ? [] : searchedFiles({ snapshot, config }))
      await report(entry, () => snapshot.read(entry), mayHoldApplications);
    for (const entry of end === "head" ? filesInCharts(changedFiles, snapshot) : [])
      await report(entry, () => snapshot.size(entry), "The file is in a chart, which Helm refuses if it is too large.");
  }
  return [...findings.values()];
}

function filesInCharts(paths: readonly string[], snapshot: Snapshot): TreeEntry[] {
  return paths
    .filter((path) => [...withFolders([path])].some((folder) => snapshot.entry(childOf(folder, "Chart.yaml"))))
    .flatMap((path) => snapshot.entry(path) ?? []);
}
