import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{pluginsDefinedIn,sidecarsDefinedIn}from"./chunk-A4IRNOBE.js";import"./chunk-NEO3J3X5.js";import"./chunk-4JNU2YBT.js";import"./chunk-3K5ERW5M.js";import"./chunk-CURR76J5.js";import"./chunk-O6GX37AM.js";import"./chunk-LRWSZ5YA.js";import"./chunk-5UH6BMQ3.js";import"./chunk-XEZZBTQL.js";import"./chunk-NL4JOOAH.js";import"./chunk-SKSZNDVI.js";
import"./chunk-XMKKQYRH.js";import"./chunk-EYB3TOXQ.js";export{pluginsDefinedIn,sidecarsDefinedIn};
