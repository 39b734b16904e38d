import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{parsePlan}from"./chunk-CJZLSHQX.js";import"./chunk-M6NFPG2X.js";import"./chunk-4JNU2YBT.js";import"./chunk-HJZYDRBG.js";import"./chunk-X2SI5YYH.js";import"./chunk-SKSZNDVI.js";import"./chunk-XMKKQYRH.js";import"./chunk-EYB3TOXQ.js";export{parsePlan};
