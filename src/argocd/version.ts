import { memoize } from "../support/memo.ts";
import { sharedCache } from "../support/shared-cache.ts";

export const DEFAULT_ARGOCD_VERSION = "3.5";

/** The newest Kubernetes that each release was tested with. */
const NEWEST_KUBERNETES = new Map([
  ["2.14", "1.31"],
  ["3.0", "1.32"],
  ["3.1", "1.34"],
  ["3.2", "1.34"],
  ["3.3", "1.35"],
  ["3.4", "1.35"],
]);
const NEWEST_KUBERNETES_BY_DEFAULT = "1.36";

const numbers = sharedCache<string, [number, number]>();

/** Compares the major and minor numbers only. */
export function isAtLeast(version: string, minimum: string): boolean {
  const [major, minor] = numbersOf(version);
  const [leastMajor, leastMinor] = numbersOf(minimum);
  return major === leastMajor ? minor >= leastMinor : major > leastMajor;
}

export function defaultKubeVersion(argocdVersion: string): string {
  return NEWEST_KUBERNETES.get(numbersOf(argocdVersion).join(".")) ?? NEWEST_KUBERNETES_BY_DEFAULT;
}

function numbersOf(version: string): [number, number] {
  return memoize(numbers, version, () => {
    const found = /(\d+)\.(\d+)/.exec(version);
    return [Number(found?.[1] ?? 0), Number(found?.[2] ?? 0)];
  });
}
