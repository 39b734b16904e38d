import { expect, it } from "vitest";
import { application, chart, review, stream } from "../support/review.ts";

it("does not name a values file that only gained a comment as a change's cause", async () => {
  const map = (key: string) =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: web }\ndata: { ${key}: "{{ .Values.size }}" }`;
  const source = { helm: { valueFiles: ["prod.yaml"] } };
  const base = {
    "argocd/web.yaml": stream(application("web", { source })),
    ...chart("apps/web", { "map.yaml": map("size") }),
    "apps/web/prod.yaml": "size: 2\n",
  };
  const edit = (values: string) =>
    review(base, { "apps/web/templates/map.yaml": map("count"), "apps/web/prod.yaml": values });
  expect((await edit("# Reviewed\nsize:   2\n")).app("web").causes).toEqual(["apps/web/templates/map.yaml"]);
  expect((await edit("size: 3\n")).app("web").causes).toEqual(["apps/web/prod.yaml", "apps/web/templates/map.yaml"]);
});
