import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{asFault}from"./chunk-SKSZNDVI.js";function readableText(snapshot,entry){return snapshot.text(entry).catch(error=>{asFault(error)})}export{readableText};
