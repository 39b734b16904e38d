import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{isGzip,readTar,tooManyFiles}from"./chunk-RUV3KZ2G.js";import"./chunk-EERAUHVU.js";import"./chunk-NL4JOOAH.js";import"./chunk-SKSZNDVI.js";import"./chunk-EYB3TOXQ.js";export{isGzip,readTar,tooManyFiles};
