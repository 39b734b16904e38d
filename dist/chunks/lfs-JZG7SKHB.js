import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{downloadLfsFile}from"./chunk-46EMYJDH.js";import"./chunk-K3YLCYGD.js";import"./chunk-U5PNXTRP.js";import"./chunk-NUDAJ7OD.js";import"./chunk-CQID5Q7O.js";import"./chunk-OE3IA2YL.js";import"./chunk-HJZYDRBG.js";import"./chunk-G67WUJF3.js";import"./chunk-CLSKNYTU.js";import"./chunk-HI23CREH.js";import"./chunk-NL4JOOAH.js";import"./chunk-SKSZNDVI.js";
import"./chunk-EYB3TOXQ.js";export{downloadLfsFile};
