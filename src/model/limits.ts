// Bounds on what a pull request can make us do, set well above real fleets. docs/limits.md is generated from this file.

/** Levels of Applications under a root. */
export const MAX_APP_OF_APPS_DEPTH = 20;
