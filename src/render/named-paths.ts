import type { ApplicationSource } from "../model/argocd.ts";
import { isGlob, joinFromRoot } from "../support/paths.ts";

/** A folder or file that an Application or a git generator names. */
export interface NamedPath {
  readonly repoURL: string;
  readonly revision: string;
  /** From the repository's root. */
  readonly path: string;
  readonly kind: "directory" | "file";
  /** The Application does not render without it. */
  readonly isRequired: boolean;
}

/** The folders, value files and kustomize components that an Application's sources read from git. */
export function pathsNamedBy(sources: readonly ApplicationSource[]): NamedPath[] {
  const isInGit = ({ chart, repoURL }: ApplicationSource): boolean => !chart && !repoURL?.startsWith("oci://");
  const named = (
    source: ApplicationSource | undefined,
    path: string | undefined,
    rest: Pick<NamedPath, "kind" | "isRequired">,
  ): NamedPath[] =>
    source && isInGit(source) && path !== undefined
      ? [{ repoURL: source.repoURL ?? "", revision: source.targetRevision ?? "", path, ...rest }]
      : [];

  return sources.flatMap((source) => {
    const { helm = {}, kustomize = {}, path = "", ref } = source;
    const folder = joinFromRoot("", path);
    const file = (name: string, isRequired: boolean): NamedPath[] => {
      const [, refName, rest = name] = /^\$([^/]+)\/(.*)$/.exec(name) ?? [];
      const owner = refName ? sources.find((other) => other.ref === refName) : source;
      if (name.includes("://")) return [];
      return named(owner, joinFromRoot(refName ? "" : (folder ?? ""), rest), { kind: "file", isRequired });
    };
    return [
      ...(ref && !path ? [] : named(source, folder, { kind: "directory", isRequired: true })),
      ...(helm.valueFiles ?? []).flatMap((name) => file(name, !helm.ignoreMissingValueFiles && !isGlob(name))),
      ...(helm.fileParameters ?? []).flatMap((parameter) => file(parameter.path ?? "", true)),
      ...(kustomize.components ?? []).flatMap((name) =>
        named(source, joinFromRoot(folder ?? "", name), {
          kind: "directory",
          isRequired: !kustomize.ignoreMissingComponents,
        }),
      ),
    ];
  });
}
