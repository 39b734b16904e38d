import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{renderSarif}from"./chunk-MPTYJ3LX.js";import"./chunk-LQBEPWCJ.js";import"./chunk-V37WKY5E.js";import"./chunk-PCWA4PU2.js";import"./chunk-27KCCHHY.js";import"./chunk-UM4JRN3N.js";import"./chunk-JVBPLM4T.js";import"./chunk-LRWSZ5YA.js";import"./chunk-XEZZBTQL.js";import"./chunk-NL4JOOAH.js";import"./chunk-POPLGUGU.js";import"./chunk-ILOLYRET.js";
import"./chunk-SKSZNDVI.js";import"./chunk-EYB3TOXQ.js";export{renderSarif};
