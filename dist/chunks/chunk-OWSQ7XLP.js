import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{fenced}from"./chunk-BAZFOLOP.js";import{toJsonText}from"./chunk-5UH6BMQ3.js";import{printable}from"./chunk-CBW4XDL5.js";function plainReport(lines,{markdown}){let text=lines.map(line=>printable(line.replaceAll(`
`," "))).join(`
`);return markdown?fenced(text,"text"):text}function columns(rows,indent=""){let widths=rows[0]?.map((_,column)=>Math.max(...rows.map(row=>row[column]?.length??0)))??[];return rows.map(row=>indent+row.map((cell,column)=>cell.padEnd(widths[column]??0)).join("  ").trimEnd())}function formatted(result,format,linesOf){return format==="json"?toJsonText(result,2):plainReport(linesOf(result),{markdown:format==="markdown"})}export{columns,formatted};
