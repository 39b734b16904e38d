import type { Tool } from "./contract.ts";
import { prepareDirectory } from "./directory/index.ts";
import { prepareHelm } from "./helm/index.ts";
import { prepareKustomize } from "./kustomize/index.ts";
import type { SourceType } from "./source-type.ts";

/** Jsonnet is no type of its own: Argo CD evaluates it file by file, as part of a directory. */
export const BUILT_IN_TOOLS: Record<Exclude<SourceType, "plugin">, Tool> = {
  helm: prepareHelm,
  kustomize: prepareKustomize,
  directory: prepareDirectory,
};
