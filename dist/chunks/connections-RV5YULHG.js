import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{connectionsFor}from"./chunk-ZVIHEYKP.js";import"./chunk-EHT5RWUU.js";import"./chunk-VRVNYH76.js";import"./chunk-NL4JOOAH.js";import"./chunk-EYB3TOXQ.js";export{connectionsFor};
