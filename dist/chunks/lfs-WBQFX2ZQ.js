import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{downloadLfsFile}from"./chunk-3EVNEE4E.js";import"./chunk-LQOZM46Q.js";import"./chunk-EHT5RWUU.js";import"./chunk-NUDAJ7OD.js";import"./chunk-6AS4QI7J.js";import"./chunk-BSNPWOYT.js";import"./chunk-HJZYDRBG.js";import"./chunk-G67WUJF3.js";import"./chunk-CLSKNYTU.js";import"./chunk-VRVNYH76.js";import"./chunk-NL4JOOAH.js";import"./chunk-SKSZNDVI.js";
import"./chunk-EYB3TOXQ.js";export{downloadLfsFile};
