import { application, chart, configMap, yaml } from "../fleet.ts";
import type { Remedy } from "./remedy.ts";

const shop = { "argocd/shop.yaml": yaml(application("shop")) };
const charted = {
  ...shop,
  ...chart(
    "shop",
    'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: shop }\ndata: { a: "{{ .Values.logLevel }}" }\n',
  ),
};
const values = (text: string) => ({ "apps/shop/values.yaml": text });
const settings = (text: string) => ({ "apps/shop/all.yaml": yaml(configMap("shop", { "settings.json": text })) });
const second = { "apps/shop/b.yaml": yaml(configMap("b")) };

export const VALUE_REMEDIES: Remedy[] = [
  {
    rule: "unused-value",
    title: "write the key that the chart reads",
    base: charted,
    faulty: values("loglevel: debug\n"),
    advice: /Did you mean `logLevel`\?/,
    fixed: [values("logLevel: debug\n")],
  },
  {
    rule: "duplicate-key",
    title: "remove one",
    base: { ...charted, ...values("logLevel: info\n") },
    faulty: values("logLevel: debug\nlogLevel: info\n"),
    advice: /Join the two, or remove one/,
    fixed: [values("logLevel: debug\n")],
  },
  {
    rule: "unlisted-file",
    title: "add it under resources",
    base: { ...shop, "apps/shop/kustomization.yaml": "resources: [all.yaml]\n", ...settings("{}") },
    faulty: second,
    advice: /Add it under resources/,
    fixed: [{ ...second, "apps/shop/kustomization.yaml": "resources: [all.yaml, b.yaml]\n" }],
  },
  {
    rule: "embedded-syntax",
    title: "correct the syntax",
    base: { ...shop, ...settings('{"a": 1}') },
    faulty: settings('{"a": 1 "b": 2}'),
    advice: /invalid JSON at line 1.*Correct the syntax/,
    fixed: [settings('{"a": 1, "b": 2}')],
  },
];
