import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{pluginsDefinedIn,sidecarsDefinedIn}from"./chunk-RZVZ5RK3.js";import"./chunk-NEO3J3X5.js";import"./chunk-4JNU2YBT.js";import"./chunk-DJA4UJYC.js";import"./chunk-CURR76J5.js";import"./chunk-O6GX37AM.js";import"./chunk-LRWSZ5YA.js";import"./chunk-HJZYDRBG.js";import"./chunk-VRVNYH76.js";import"./chunk-NL4JOOAH.js";import"./chunk-SKSZNDVI.js";
import"./chunk-XMKKQYRH.js";import"./chunk-EYB3TOXQ.js";export{pluginsDefinedIn,sidecarsDefinedIn};
