import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{renderSarif}from"./chunk-4SYSDAFV.js";import"./chunk-T645HO3N.js";import"./chunk-FIYGRVEO.js";import"./chunk-HRWJ4GAY.js";import"./chunk-SD7TX27Z.js";import"./chunk-66JMNKJ3.js";import"./chunk-JVBPLM4T.js";import"./chunk-LRWSZ5YA.js";import"./chunk-HI23CREH.js";import"./chunk-NL4JOOAH.js";import"./chunk-POPLGUGU.js";import"./chunk-X2SI5YYH.js";
import"./chunk-SKSZNDVI.js";import"./chunk-EYB3TOXQ.js";export{renderSarif};
