/** Starts each file of `render --out`. No file without it is ever overwritten or removed, and none with it is a root. */
export const RENDERED_MARK = "# Rendered by wetdiff. Edit the sources, not this file.";
