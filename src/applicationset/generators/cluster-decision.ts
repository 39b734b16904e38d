import { IN_CLUSTER } from "../../argocd/clusters.ts";
import { FieldError } from "../../argocd/field-error.ts";
import { isZero } from "../../argocd/shape.ts";
import { formatValue } from "../../gotemplate/index.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import type { Gap } from "../../model/fleet.ts";
import { clusterLines } from "../cluster-lines.ts";
import { type Selector, SELECTOR_SHAPE } from "../selector.ts";
import { fixtureFor } from "./fixtures.ts";
import type { Generator, Row } from "./generator.ts";
import { addRenderedValues, VALUES_FIELD, type WithValues } from "./values.ts";

// Mirrors Argo CD v3.5.1: applicationset/generators/duck_type.go.

export const clusterDecisionResource: Generator<WithValues & { name?: string; labelSelector?: Selector }> = {
  fields: { configMapRef: "string", name: "string", labelSelector: SELECTOR_SHAPE, ...VALUES_FIELD },

  generate(spec, path, context) {
    if (isZero(spec.name) === isZero(spec.labelSelector)) {
      throw new FieldError(path, `${formatPath(path)} needs either a name or a labelSelector, and not both.`);
    }
    const { items, matchKey = "clusterName" } = fixtureFor("clusterDecisionResource", spec, context);
    const hasLocal = context.clusters.some(({ server }) => server === IN_CLUSTER.server);
    const servers = new Map(
      [...(hasLocal ? [] : [IN_CLUSTER]), ...context.clusters].map(({ name, server }) => [name, server]),
    );
    return items.flatMap((item): Row[] => {
      // Kubernetes reads whole numbers as integers, which Go prints in full.
      const fields = Object.entries(item).map(
        ([key, value]) => [key, Number.isInteger(value) ? String(value) : formatValue(value)] as const,
      );
      const name = fields.find(([key]) => key === matchKey)?.[1];
      const server = servers.get(name ?? "");
      if (name && server === undefined) context.addGap(unknownDecisionGap(name));
      if (!name || server === undefined) return [];
      const parameters = { name, server, ...Object.fromEntries(fields) };
      // This generator alone does not render its values.
      return [
        { parameters: addRenderedValues(parameters, Object.entries(spec.values ?? {}), context.templating), files: [] },
      ];
    });
  },
};

function unknownDecisionGap(name: string): Gap {
  return {
    message: `Its cluster decision names "${name}", which is no known cluster.`,
    remedy: `If Argo CD has that cluster, add it to .wetdiff.yaml:\n${clusterLines([{ name, labels: {}, annotations: {} }])}`,
  };
}
