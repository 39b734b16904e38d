import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{renderSarif}from"./chunk-IMC2MXXS.js";import"./chunk-OSOMYTUK.js";import"./chunk-RM3OBZKO.js";import"./chunk-HRWJ4GAY.js";import"./chunk-SD7TX27Z.js";import"./chunk-66JMNKJ3.js";import"./chunk-JVBPLM4T.js";import"./chunk-LRWSZ5YA.js";import"./chunk-HI23CREH.js";import"./chunk-NL4JOOAH.js";import"./chunk-POPLGUGU.js";import"./chunk-ILOLYRET.js";
import"./chunk-SKSZNDVI.js";import"./chunk-EYB3TOXQ.js";export{renderSarif};
