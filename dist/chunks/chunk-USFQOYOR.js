import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{checkLayout,comparisonLayout}from"./chunk-MH36SAEC.js";import{plainText,planLayout}from"./chunk-Z2Z6B4YN.js";import{escapeWorkflowCommands,printable}from"./chunk-CBW4XDL5.js";var ALL_ROOM={items:1/0,names:500,lines:1/0,width:1e3},MARKS={bad:"\u2717",doubtful:"!",good:"\u2713",quiet:"i"},STYLES={bad:31,good:32,doubtful:33,name:36,bold:1,quiet:2},DIFF_STYLES=new Map([["-","bad"],["+","good"],["@","name"]]),WIDEST_COLUMN=48;function renderText(plan,options={}){return print(planLayout(plan),options)}function renderFindingsText(result,options={}){return print(checkLayout(result),
options)}function renderComparisonText(comparison,options={}){return print(comparisonLayout(comparison),options)}function print(layout,{colour=!1}){let paint=(text,style)=>colour&&style&&text?`\x1B[${STYLES[style]}m${text}\x1B[0m`:text,blocks=[...layout.above(ALL_ROOM),...layout.diffs(ALL_ROOM),...layout.below(ALL_ROOM)];return`${escapeWorkflowCommands(printBlocks(blocks,paint))}
`}function printBlocks(blocks,paint){let staysClose=(block,next)=>block?.type==="heading"||block?.type==="title"||next.type==="diff"||block?.type==="list"&&next.type==="list";return blocks.map((block,index)=>(index===0?"":staysClose(blocks[index-1],block)?`
`:`

`)+printBlock(block,paint)).join("")}function printBlock(block,paint){let inline=line=>line.map(part=>printPart(part,paint)).join("");switch(block.type){case"title":case"paragraph":return inline(block.line);case"heading":return paint(oneLine(plainText(block.line)),"bold");case"footer":return paint(oneLine(plainText(block.line)),"quiet");case"list":return block.items.map(({lines,verbatim})=>{let exact=verbatim===
void 0?[]:printable(verbatim).split(`
`).map(line=>`  ${line}`);return(lines[0]?.some(part=>typeof part=="object"&&"mark"in part)?"":"- ")+[...lines.map(inline),...exact].join(`
  `)}).join(`
`);case"table":return printTable([block.header.map(strong=>[{strong}]),...block.rows],inline);case"diff":return block.lines.map(line=>`  ${paint(oneLine(line),DIFF_STYLES.get(line.charAt(0)))}`).join(`
`);case"details":return printBlocks([{type:"paragraph",line:[...block.summary,":"]}],paint)+`
`+printBlocks(block.blocks,paint)}}function printTable(rows,inline){let widthOf=(cell=[])=>oneLine(plainText(cell)).length,widths=(rows[0]??[]).map((_,column)=>rows.reduce((most,row)=>Math.max(most,Math.min(widthOf(row[column]),WIDEST_COLUMN)),0)),padded=(cell,column)=>inline(cell)+" ".repeat(Math.max(0,(widths[column]??0)-widthOf(cell)));return rows.map(row=>row.map(padded).join("  ").trimEnd()).
join(`
`)}function printPart(part,paint){if(typeof part=="string")return part;if("mark"in part)return paint(MARKS[part.mark],part.mark);let text=oneLine(plainText([part]));return"code"in part?paint(text,"name"):"prose"in part?text:paint(text,"tone"in part&&part.tone||"bold")}function oneLine(text){return printable(text.replaceAll(`
`," "))}export{renderText,renderFindingsText,renderComparisonText};
