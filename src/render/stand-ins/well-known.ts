// The commands of well-known plugins, for when git does not hold their definition.

import { posix } from "node:path";
import type { Source } from "../contract.ts";
import { unsupported } from "./unsupported.ts";

interface WellKnown {
  readonly name: RegExp;
  readonly script: string;
  /** The entries of `plugin.env` that the script accounts for. Any other may mean that the real command differs. */
  readonly variables: RegExp;
}

const VAULT = String.raw`(?:argocd-)?(?:vault-plugin|avp)`;

const WELL_KNOWN: readonly WellKnown[] = [
  { name: /lovely/, script: "argocd-lovely-plugin", variables: /^/ },
  {
    name: new RegExp(`^${VAULT}-helm(?:-with-args)?$`),
    script: `helm template "$ARGOCD_APP_NAME" -n "$ARGOCD_APP_NAMESPACE" -f <(echo "$ARGOCD_ENV_HELM_VALUES") $ARGOCD_ENV_HELM_ARGS $ARGOCD_ENV_helm_args . | argocd-vault-plugin generate -`,
    variables: /^(?:AVP_|VAULT_|HELM_VALUES$|HELM_ARGS$|helm_args$)/,
  },
  {
    name: new RegExp(`^${VAULT}-kustomize$`),
    script: "kustomize build . | argocd-vault-plugin generate -",
    variables: /^(?:AVP|VAULT)_/,
  },
  { name: new RegExp(`^${VAULT}$`), script: "argocd-vault-plugin generate .", variables: /^(?:AVP|VAULT)_/ },
  {
    name: /tanka/,
    script: `if [ -d "environments/$ARGOCD_ENV_TK_ENV" ] && [ -n "$ARGOCD_ENV_TK_ENV" ]; then cd environments; fi
      tk show "\${ARGOCD_ENV_TK_ENV:-.}" $ARGOCD_ENV_EXTRA_ARGS`,
    variables: /^(?:TK_ENV|EXTRA_ARGS)$/,
  },
  {
    name: /helmfile/,
    script: `helmfile -e "\${ARGOCD_ENV_HELMFILE_ENVIRONMENT:-default}" $ARGOCD_ENV_HELMFILE_GLOBAL_OPTIONS template $ARGOCD_ENV_HELMFILE_TEMPLATE_OPTIONS`,
    variables: /^HELMFILE_(?:ENVIRONMENT|GLOBAL_OPTIONS|TEMPLATE_OPTIONS)$/,
  },
];

/** The command for the plugin of this name, if it is well known. */
export function wellKnownCommand(name: string, { spec, file }: Source): string[] | undefined {
  // A root may name the very file.
  if (file && name === "helmfile") {
    const environment = spec.plugin?.env?.find((entry) => entry.name === "HELMFILE_ENVIRONMENT")?.value ?? "default";
    return ["helmfile", `--file=${posix.basename(file.path)}`, `--environment=${environment}`, "template"];
  }
  const known = WELL_KNOWN.find((each) => each.name.test(name.replace(/-v?\d[\d.]*$/, "")));
  const other = known && spec.plugin?.env?.find((entry) => !known.variables.test(entry.name ?? ""));
  if (other) throw unsupported(`the variable ${other.name}, whose meaning git does not show`);
  return known && ["sh", "-c", known.script];
}
