import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{connectionsFor}from"./chunk-M3FONHE4.js";import"./chunk-MSCPNZOM.js";import"./chunk-XEZZBTQL.js";import"./chunk-NL4JOOAH.js";import"./chunk-EYB3TOXQ.js";export{connectionsFor};
