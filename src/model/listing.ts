import type { Location } from "../support/errors.ts";
import type { JsonObject } from "../support/json.ts";
import type { Application } from "./argocd.ts";
import type { Finding } from "./finding.ts";

// The results of `apps` and `render`.

interface Named {
  readonly instance: string;
  readonly namespace: string;
  readonly name: string;
}

export interface ListedOrigin extends Location {
  /** A root's id is its path; a set's or an Application's is `namespace/name`. */
  readonly parent: { readonly type: "root" | "set" | "application"; readonly id: string };
}

export interface Listing {
  readonly schemaVersion: 1;
  readonly instances: readonly {
    readonly name: string;
    readonly namespace: string;
    readonly argocdVersion: string;
    readonly roots: readonly string[];
    readonly clusters: readonly string[];
  }[];
  /** In promotion order. */
  readonly environments: readonly string[];
  readonly applicationSets: readonly (Named & ListedOrigin)[];
  readonly applications: readonly (Named &
    ListedOrigin & { readonly environment: string; readonly cluster: string; readonly manifest: Application })[];
  /** Files and folders that mention an Argo CD kind, but that discovery did not take as roots. */
  readonly passedOver: readonly { readonly path: string; readonly reason: string }[];
  readonly notes: readonly string[];
  readonly findings: readonly Finding[];
}

export const SECRET_HANDLINGS = ["mask", "include", "omit"] as const;
export type SecretHandling = (typeof SECRET_HANDLINGS)[number];

export interface RenderedApplication extends Named {
  readonly environment: string;
  readonly status: "rendered" | "failed" | "skipped";
  readonly reason?: string;
  readonly objects: readonly JsonObject[];
}

export interface Rendering {
  readonly schemaVersion: 1;
  readonly applications: readonly RenderedApplication[];
  readonly findings: readonly Finding[];
}
