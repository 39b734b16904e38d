import type { InstancePair } from "../fleet/instance-pair.ts";
import type { Finding } from "../model/finding.ts";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { inputsOf, isAmong, withFolders } from "../queries/inputs.ts";
import type { Sides } from "../sides/sides.ts";
import { asFault, NotEvaluatedError } from "../support/errors.ts";
import { childOf } from "../support/paths.ts";
import { setupFinding } from "./setup-findings.ts";

/**
 * The files that could not be read, and whose content matters. One that an Application reads at head is left out: that
 * Application fails by itself, with the file's name.
 */
export async function unreadableFileFindings(fleet: {
  sides: Sides;
  instances: readonly InstancePair[];
}): Promise<Finding[]> {
  const {
    run: { host },
    configs,
    changedFiles,
  } = fleet.sides;
  if (host.failedReads.size === 0) return [];
  const { searchedFiles } = await import("./candidates/scan.ts");
  const changes = await Promise.all(fleet.instances.map((instance) => instance.onMerge()));
  const findings = new Map<string, Finding>();
  for (const end of ["base", "head"] as const) {
    const { snapshot } = fleet.sides[end];
    const inputs = new Set(changes.flatMap((change) => [...inputsOf(change[end])]));
    const isInput = ({ path }: TreeEntry): boolean => isAmong(path, inputs);
    const report = async (entries: readonly TreeEntry[], ask: "read" | "size", consequence: string): Promise<void> => {
      for (const entry of entries.filter(({ id }) => host.failedReads.has(id))) {
        const fault = await snapshot[ask](entry).catch(asFault);
        if (!(fault instanceof NotEvaluatedError)) continue;
        const message = `${fault.message} ${fault.remedy} ${consequence}`;
        const severity = fault.reason === "offline" ? "warning" : "error";
        findings.set(entry.path, setupFinding("not-evaluated", severity, { message, file: entry.path, line: 1 }));
      }
    };
    const config = configs[end];
    const searched = config.instances ? [] : searchedFiles({ snapshot, config }).filter((entry) => !isInput(entry));
    const remedy = `If it does not, list it under exclude.paths in ${configs.path}.`;
    await report(searched, "read", `The file may hold Applications. ${remedy}`);
    const changed = changedFiles.flatMap((path) => snapshot.entry(path) ?? []);
    if (end === "base") await report(changed.filter(isInput), "read", "Without it, what the change does is unknown.");
    else {
      const inCharts = changed.filter((entry) => !isInput(entry) && isInChart(entry, snapshot));
      await report(inCharts, "size", "The file is in a chart, which Helm refuses if it is too large.");
    }
  }
  return [...findings.values()];
}

function isInChart({ path }: TreeEntry, snapshot: Snapshot): boolean {
  return [...withFolders([path])].some((folder) => snapshot.entry(childOf(folder, "Chart.yaml")));
}
