import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{isGzip,readTar,tooManyFiles}from"./chunk-JQPVW3J2.js";import"./chunk-EERAUHVU.js";import"./chunk-UCB3D7XC.js";import"./chunk-NL4JOOAH.js";import"./chunk-EYB3TOXQ.js";export{isGzip,readTar,tooManyFiles};
