import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{toJsonText}from"./chunk-JDYO6RU6.js";import{createHash}from"node:crypto";function hashOf(value){return createHash("sha256").update(toJsonText(value)).digest("hex")}export{hashOf};
