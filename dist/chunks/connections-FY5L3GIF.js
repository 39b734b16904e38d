import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{connectionsFor}from"./chunk-FBY4MQD6.js";import"./chunk-U5PNXTRP.js";import"./chunk-HI23CREH.js";import"./chunk-NL4JOOAH.js";import"./chunk-EYB3TOXQ.js";export{connectionsFor};
