import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{renderSarif}from"./chunk-UIBJQD3B.js";import"./chunk-TW5GOGQA.js";import"./chunk-Z5TT4YRH.js";import"./chunk-XLHKSV2W.js";import"./chunk-F6DD3EE5.js";import"./chunk-EYB3TOXQ.js";export{renderSarif};
