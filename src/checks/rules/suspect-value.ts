import { newHazards, touchedIn, warnOf } from "../hazards.ts";
import type { Rule } from "../rule.ts";
import { hostsOfOtherEnvironments, sourcesOfOtherEnvironments } from "../suspect/environments.ts";
import { invalidImagesOf, unpinnedImages } from "../suspect/images.ts";
import { oddQuantitiesOf } from "../suspect/quantities.ts";

/** Values that the API server accepts, and that their author cannot have meant. */
export const rule: Rule = {
  async compare(pair) {
    const app = await touchedIn(pair);
    if (!app) return [];
    const { head, touched } = app;
    const unpinned = touched.flatMap(({ resource, earlier }) =>
      (earlier ? unpinnedImages(earlier, resource) : []).map((each) => warnOf("suspect-value", head, resource, each)),
    );
    return [
      ...newHazards("suspect-value", app, (resource) => [...invalidImagesOf(resource), ...oddQuantitiesOf(resource)]),
      ...unpinned,
      ...hostsOfOtherEnvironments(app),
      ...sourcesOfOtherEnvironments(app),
    ];
  },
};
