/** The first line of each file that `render --out` writes. Only such files are overwritten or removed, and discovery skips them. */
export const RENDERED_MARK = "# Rendered by wetdiff. Edit the sources, not this file.";
