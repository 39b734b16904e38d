import type { ChartRelease } from "../../model/helm-values.ts";
import { type Chart, metadataIn } from "./chart.ts";

/** A chart and the subcharts that its users chose. Those inside a published chart are left out, since most are disabled. */
export function releasesIn(root: Chart): Promise<ChartRelease[]> {
  const withChosen = (chart: Chart): Chart[] => [
    chart,
    ...(isPublished(chart) ? [] : chart.subcharts.flatMap((sub) => withChosen(sub.chart))),
  ];
  return Promise.all(
    withChosen(root).map(async (chart) => {
      const file = chart.files.get("Chart.yaml");
      return {
        metadata: await metadataIn(file),
        isDependency: chart !== root || isPublished(chart),
        releasesSince: file?.fetched?.releasesSince,
      };
    }),
  );
}

/** It came as an archive, or is a whole other repository. */
function isPublished({ files }: Chart): boolean {
  const file = files.get("Chart.yaml");
  return file?.path === "Chart.yaml" && !file.fetched?.local;
}
