import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{fenced}from"./chunk-BAZFOLOP.js";import{mergeFindings}from"./chunk-LQBEPWCJ.js";import{dumpYaml}from"./chunk-3K5ERW5M.js";import{memoize}from"./chunk-XEZZBTQL.js";import{printable}from"./chunk-CBW4XDL5.js";var texts=new WeakMap;function renderManifests({applications},{markdown}){let documents=applications.flatMap(({instance,name,environment,objects})=>{let comment=printable(`# ${instance}/${name} (${environment})`.replaceAll(`
`," "));return objects.map(object=>`---
${comment}
${manifestText(object)}`)});return markdown?fenced(documents.join(""),"yaml"):documents.join("")}function manifestText(object){return memoize(texts,object,()=>dumpYaml(object))}function renderFindingLines({findings}){let lines=mergeFindings(findings).map(({finding:{file,line,severity,rule,message},applications})=>{let names=applications.length>3?`${applications.slice(0,3).join(", ")} and ${applications.
length-3} more`:applications.join(", ");return`${file}:${line}: ${severity}: ${rule}: ${names&&`${names}: `}${message}
`});return printable(lines.join(""))}export{renderManifests,manifestText,renderFindingLines};
