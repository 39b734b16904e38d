declare const WETDIFF_BUILD_ID: string | undefined;

/** A hash of the sources, which scripts/build.mjs fills in. Cached plans of another build are not used. */
export const BUILD_ID: string = typeof WETDIFF_BUILD_ID === "string" ? WETDIFF_BUILD_ID : "unbundled";
