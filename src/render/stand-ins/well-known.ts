// The commands of well-known plugins, for when git does not hold their definition.

import { posix } from "node:path";
import type { Source } from "../contract.ts";
import { helmfilesIn } from "../helmfile/files.ts";
import { unsupported } from "./unsupported.ts";

interface WellKnown {
  readonly name: RegExp;
  readonly script: string;
  /** The entries of `plugin.env` that the script accounts for. Any other may mean that the real command differs. */
  readonly variables: RegExp;
}

const VAULT = String.raw`(?:argocd-)?(?:vault-plugin|avp)`;

/** The script of the plugin argo-cd-helmfile. */
export const HELMFILE_SCRIPT = "argo-cd-helmfile.sh";
const HELMFILE = `if [ -z "$ARGOCD_ENV_HELMFILE_USE_CONTEXT_NAMESPACE" ]; then NAMESPACE="$ARGOCD_APP_NAMESPACE"; else NAMESPACE=""; fi
  helmfile -n "$NAMESPACE" -e "\${ARGOCD_ENV_HELMFILE_ENVIRONMENT:-default}" $ARGOCD_ENV_HELMFILE_GLOBAL_OPTIONS template \\
    --args "--api-versions=$KUBE_API_VERSIONS $ARGOCD_ENV_HELM_TEMPLATE_OPTIONS" $ARGOCD_ENV_HELMFILE_TEMPLATE_OPTIONS`;
const HELMFILE_VARIABLES =
  "^HELM_TEMPLATE_OPTIONS$|^HELMFILE_(?:ENVIRONMENT|GLOBAL_OPTIONS|TEMPLATE_OPTIONS|USE_CONTEXT_NAMESPACE|CACHE_CLEANUP)$";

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
    script: `ENV="\${ARGOCD_ENV_TK_ENV:-\${ARGOCD_ENV_TANKA_ENV:-$ARGOCD_ENV_TANKA_PATH}}"
      if [ -n "$ENV" ] && [ -d "environments/$ENV" ]; then cd environments; fi
      tk show "\${ENV:-.}" $ARGOCD_ENV_EXTRA_ARGS`,
    variables: /^(?:TK_ENV|TANKA_ENV|TANKA_PATH|EXTRA_ARGS)$/,
  },
  // This script passes any further variable on to the helmfile's `env`.
  { name: /^argo-cd-helmfile\.sh$/, script: HELMFILE, variables: new RegExp(`${HELMFILE_VARIABLES}|^(?!HELM)`) },
  { name: /helmfile/, script: HELMFILE, variables: new RegExp(HELMFILE_VARIABLES) },
];

/** For a source that names no plugin, and that none in the base discovers. */
export function likelyName({ spec, fetched, directory }: Source): string {
  const names = [...(spec.plugin?.env ?? []), ...(spec.plugin?.parameters ?? [])].map(({ name = "" }) => name);
  if (names.some((name) => /^lovely_/i.test(name))) return "argocd-lovely-plugin";
  if (names.some((name) => /^(?:TK|TANKA)_/.test(name))) return "tanka";
  return helmfilesIn(fetched, directory).length > 0 ? "helmfile" : "";
}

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
