import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{parsePlan}from"./chunk-AGJP5LN5.js";import"./chunk-UXBX4LYC.js";import"./chunk-4JNU2YBT.js";import"./chunk-5UH6BMQ3.js";import"./chunk-ILOLYRET.js";import"./chunk-SKSZNDVI.js";import"./chunk-XMKKQYRH.js";import"./chunk-EYB3TOXQ.js";export{parsePlan};
