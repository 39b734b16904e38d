import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{downloadLfsFile}from"./chunk-CWX3PY4Y.js";import"./chunk-QFILD5GT.js";import"./chunk-MSCPNZOM.js";import"./chunk-NUDAJ7OD.js";import"./chunk-DKGLSOVQ.js";import"./chunk-7LOY6JZZ.js";import"./chunk-5UH6BMQ3.js";import"./chunk-G67WUJF3.js";import"./chunk-CLSKNYTU.js";import"./chunk-XEZZBTQL.js";import"./chunk-NL4JOOAH.js";import"./chunk-SKSZNDVI.js";
import"./chunk-EYB3TOXQ.js";export{downloadLfsFile};
