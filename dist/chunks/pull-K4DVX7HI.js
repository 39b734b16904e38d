import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{pullArtifact,pullChart}from"./chunk-A4BFWHNO.js";import"./chunk-KVVMPUOH.js";import"./chunk-PNSXJ3EG.js";import"./chunk-Z4A7WUKD.js";import"./chunk-D7YOT77D.js";import"./chunk-ZCXEF7FW.js";import"./chunk-JDYO6RU6.js";import"./chunk-W2KEULMG.js";import"./chunk-WBAYEGAW.js";import"./chunk-QSGHMC53.js";import"./chunk-UCB3D7XC.js";
import"./chunk-VMMD25OD.js";import"./chunk-F6DD3EE5.js";import"./chunk-NL4JOOAH.js";import"./chunk-EYB3TOXQ.js";export{pullArtifact,pullChart};
