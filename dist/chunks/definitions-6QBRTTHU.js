import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{pluginsDefinedIn}from"./chunk-DRV73MAS.js";import"./chunk-NEO3J3X5.js";import"./chunk-4JNU2YBT.js";import"./chunk-6S5WGPTX.js";import"./chunk-STCJZE32.js";import"./chunk-O6GX37AM.js";import"./chunk-LRWSZ5YA.js";import"./chunk-HJZYDRBG.js";import"./chunk-HI23CREH.js";import"./chunk-NL4JOOAH.js";import"./chunk-SKSZNDVI.js";import"./chunk-XMKKQYRH.js";
import"./chunk-EYB3TOXQ.js";export{pluginsDefinedIn};
