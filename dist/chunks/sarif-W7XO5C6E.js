import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{renderSarif}from"./chunk-D5YLIQHN.js";import"./chunk-MM53DQ7V.js";import"./chunk-JS2LEQWL.js";import"./chunk-CRRUJOHT.js";import"./chunk-DUREFGH6.js";import"./chunk-NY6NYN3B.js";import"./chunk-JVBPLM4T.js";import"./chunk-LRWSZ5YA.js";import"./chunk-VRVNYH76.js";import"./chunk-NL4JOOAH.js";import"./chunk-POPLGUGU.js";import"./chunk-ILOLYRET.js";
import"./chunk-SKSZNDVI.js";import"./chunk-EYB3TOXQ.js";export{renderSarif};
