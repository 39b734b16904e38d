import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
var RENDERED_MARK="# Rendered by wetdiff. Edit the sources, not this file.";export{RENDERED_MARK};
