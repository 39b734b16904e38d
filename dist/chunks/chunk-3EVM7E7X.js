import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import v8 from"node:v8";function tuneEngine(){v8.setFlagsFromString("--no-turbo-inlining"),process.versions.node.startsWith("20.")&&v8.setFlagsFromString("--interrupt-budget=1000000")}export{tuneEngine};
