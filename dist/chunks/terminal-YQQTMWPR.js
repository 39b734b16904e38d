import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{renderComparisonText,renderFindingsText,renderText}from"./chunk-MTH6HDGX.js";import"./chunk-GEW4VN32.js";import"./chunk-L2EGOO5M.js";import"./chunk-TJ3YND4S.js";import"./chunk-KE57FEWE.js";import"./chunk-TW5GOGQA.js";import"./chunk-UKL5SXTV.js";import"./chunk-OA35KYYT.js";import"./chunk-2TJJ2KEB.js";import"./chunk-Z5TT4YRH.js";import"./chunk-XLHKSV2W.js";
import"./chunk-F6DD3EE5.js";import"./chunk-EYB3TOXQ.js";export{renderComparisonText,renderFindingsText,renderText};
