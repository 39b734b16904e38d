import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{renderComparisonText,renderFindingsText,renderText}from"./chunk-WHAPKNUO.js";import"./chunk-IHVV67NV.js";import"./chunk-UCQ3JM44.js";import"./chunk-TJ3YND4S.js";import"./chunk-IS62KVIB.js";import"./chunk-TW5GOGQA.js";import"./chunk-CWAKESXE.js";import"./chunk-2TJJ2KEB.js";import"./chunk-Z5TT4YRH.js";import"./chunk-XLHKSV2W.js";import"./chunk-F6DD3EE5.js";
import"./chunk-EYB3TOXQ.js";export{renderComparisonText,renderFindingsText,renderText};
