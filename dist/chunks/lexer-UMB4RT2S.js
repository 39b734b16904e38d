import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{tokenize}from"./chunk-XF6PFM5X.js";import"./chunk-V2T3OXBR.js";import"./chunk-EYB3TOXQ.js";export{tokenize};
