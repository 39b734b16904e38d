import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{fenced}from"./chunk-P76UC5K6.js";import{mergeFindings}from"./chunk-TW5GOGQA.js";import{dumpYaml}from"./chunk-PNSXJ3EG.js";import{printable}from"./chunk-2TJJ2KEB.js";import{remember}from"./chunk-F6DD3EE5.js";var texts=new WeakMap;function renderManifests({applications},{markdown}){let documents=applications.flatMap(({instance,name,environment,objects})=>{let comment=printable(`# ${instance}/${name} (${environment})`.replaceAll(`
`," "));return objects.map(object=>`---
${comment}
${manifestText(object)}`)});return markdown?fenced(documents.join(""),"yaml"):documents.join("")}function manifestText(object){return remember(texts,object,()=>dumpYaml(object))}function renderOmissions({findings}){let lines=mergeFindings(findings).map(({finding:{file,line,severity,rule,message},applications})=>{let names=applications.length>3?`${applications.slice(0,3).join(", ")} and ${applications.
length-3} more`:applications.join(", ");return`${file}:${line}: ${severity}: ${rule}: ${names&&`${names}: `}${message}
`});return printable(lines.join(""))}export{renderManifests,manifestText,renderOmissions};
