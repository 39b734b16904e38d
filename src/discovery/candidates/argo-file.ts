import type { TreeEntry } from "../../model/snapshot.ts";

/** A file whose text names one of Argo CD's objects. */
export interface ArgoFile {
  readonly entry: TreeEntry;
  readonly text: string;
  /** It may make an Application or a set, and not only a project, a cluster or settings. */
  readonly namesApplications: boolean;
}
