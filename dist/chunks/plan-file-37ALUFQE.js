import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{parsePlan}from"./chunk-DMSM7NJ4.js";import"./chunk-UXBX4LYC.js";import"./chunk-4JNU2YBT.js";import"./chunk-HJZYDRBG.js";import"./chunk-ILOLYRET.js";import"./chunk-SKSZNDVI.js";import"./chunk-XMKKQYRH.js";import"./chunk-EYB3TOXQ.js";export{parsePlan};
