import type { Packed } from "../git/unpack.ts";
import type { Host } from "../model/host.ts";
import type { Fetched } from "../model/sources.ts";
import type { Download, Store } from "./transport/store.ts";

/** What every kind of remote source works with. */
export interface Network {
  readonly host: Host;
  readonly store: Store;
}

/** A packed chart or artifact. The same one is the very same `download` throughout a run. */
export interface Archive extends Omit<Packed, "bytes"> {
  readonly download: Download;
  readonly revision: string;
  readonly releasesSince?: Fetched["releasesSince"];
}
