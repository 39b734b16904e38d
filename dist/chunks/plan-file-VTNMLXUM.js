import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{parsePlan}from"./chunk-EECU6CJA.js";import"./chunk-RWX53PZS.js";import"./chunk-JDYO6RU6.js";import"./chunk-XLHKSV2W.js";import"./chunk-UNT3N46I.js";import"./chunk-UCB3D7XC.js";import"./chunk-EYB3TOXQ.js";export{parsePlan};
