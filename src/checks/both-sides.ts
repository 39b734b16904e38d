import { settingsMeeting } from "../argocd/needed-settings.ts";
import type { App, Instance, Root } from "../model/fleet.ts";
import { describeParent } from "../queries/describe.ts";
import { shippedVersion, shippedVersions } from "../remote/renderers/releases.ts";
import { type Fault, RefusedError } from "../support/errors.ts";
import type { Observation } from "./rule.ts";
import { sentences } from "./sentences.ts";

/** Why an Application or a root has no objects on one side. */
interface Failure {
  readonly instance: Instance;
  readonly fault: Fault;
}

/**
 * The finding for an affected Application or root that is refused at the base and at the head, else undefined. The base
 * is live, so unless Argo CD certainly refuses both, it may well render what we cannot, and the edit has no result.
 */
export function refusedOnBothSides(
  failed: App | Root,
  base: Failure | undefined,
  head: Failure,
): Observation[] | undefined {
  if (!(base?.fault instanceof RefusedError && head.fault instanceof RefusedError)) return undefined;
  const isRoot = failed.type === "root";
  const what = isRoot ? describeParent(failed) : "this Application";
  const common = {
    identity: isRoot ? `root ${failed.path}` : "render",
    owner: isRoot ? undefined : failed,
    subject: { failed, fault: head.fault },
  };
  const doubtful = [head, base].find(({ fault, instance }) => !isCertainRefusal(fault, instance));
  if (!doubtful) {
    const message = sentences(
      `Argo CD cannot render ${what}, before this change or after it, so the edit was not checked`,
      head.fault.message,
    );
    return [{ ...common, rule: "render-failed", severity: "warning", message, new: false }];
  }
  const message = sentences(
    `The edit was not evaluated: wetdiff cannot render ${what} on either side, though Argo CD may`,
    head.fault.message,
    doubtful.fault.message !== head.fault.message && `At the base: ${doubtful.fault.message}`,
    remedyFor(doubtful, failed),
  );
  return [{ ...common, rule: "not-evaluated", severity: "error", message, new: true }];
}

/** Whether Argo CD certainly refuses it too. If a setting would permit it, git or the config must give that setting. */
export function isCertainRefusal(fault: Fault, { settings, hasWholeSettings }: Instance): boolean {
  if (!(fault instanceof RefusedError)) return false;
  if (!fault.needs) return fault.isCertain === true;
  return hasWholeSettings === true || settings.values[fault.needs.key] !== undefined;
}

function remedyFor({ fault, instance }: Failure, { preparation }: App | Root): string {
  if (fault instanceof RefusedError && fault.needs) {
    const [key, value] = Object.entries(settingsMeeting([fault.needs])).flat();
    return `If Argo CD has that setting, add \`settings: { ${key}: "${value}" }\` to .wetdiff.yaml`;
  }
  if (preparation.sources.some(({ tool }) => tool === "plugin")) {
    return "Make the plugin's commands under `plugins` work for this source, in the target branch's .wetdiff.yaml";
  }
  if (preparation.sources.every(({ tool }) => tool === "kustomize") && !preparation.readsApiVersions)
    return otherKustomizeRemedy(instance.settings.version);
  const facts = preparation.readsApiVersions
    ? "apiVersions, kubeVersion or argocdVersion"
    : "argocdVersion, kubeVersion or parameters";
  return `If Argo CD renders it, give the ${facts} that it has in .wetdiff.yaml. If not, repair it in this change`;
}

/** A kustomization has no parameters, so what can differ is kustomize itself. */
function otherKustomizeRemedy(argocdVersion: string): string {
  const shipped = shippedVersion("kustomize", argocdVersion);
  const others = [...shippedVersions("kustomize")]
    .filter(([version]) => version !== shipped)
    .map(([version, since]) => `"${since}" for ${version}`);
  return sentences(
    `Argo CD ${argocdVersion} ships kustomize ${shipped}`,
    `If another version builds it, set argocdVersion in .wetdiff.yaml (${others.join(", ")}), or give that binary with --kustomize or the Action's input of that name`,
    "If none does, repair it in this change",
  );
}
