import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{pullArtifact,pullChart}from"./chunk-ZUERYVQW.js";import"./chunk-I6URDQJT.js";import"./chunk-FS6RJCST.js";import"./chunk-QKHTZKT2.js";import"./chunk-RGRABIYN.js";import"./chunk-MNQ5Z5EE.js";import"./chunk-NZE5S6EN.js";import"./chunk-F2LQCEZK.js";import"./chunk-UCB3D7XC.js";import"./chunk-NL4JOOAH.js";import"./chunk-JDYO6RU6.js";
import"./chunk-F6DD3EE5.js";import"./chunk-EYB3TOXQ.js";export{pullArtifact,pullChart};
