import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{fenced}from"./chunk-P76UC5K6.js";import{mergeFindings}from"./chunk-TW5GOGQA.js";import{dumpYaml}from"./chunk-PNSXJ3EG.js";import{printable}from"./chunk-2TJJ2KEB.js";function renderManifests({applications},{markdown}){let documents=applications.flatMap(({instance,name,environment,objects})=>{let comment=printable(`# ${instance}/${name} (${environment})`.replaceAll(`
`," "));return objects.map(object=>`---
${comment}
${dumpYaml(object)}`)});return markdown?fenced(documents.join(""),"yaml"):documents.join("")}function renderOmissions({findings}){let lines=mergeFindings(findings).map(({finding:{file,line,severity,rule,message},applications})=>{let names=applications.length>3?`${applications.slice(0,3).join(", ")} and ${applications.length-3} more`:applications.join(", ");return`${file}:${line}: ${severity}: ${rule}\
: ${names&&`${names}: `}${message}
`});return printable(lines.join(""))}function completenessOf(findings){let errors=findings.filter(({severity})=>severity==="error");return errors.some(({rule})=>rule==="not-evaluated")?"incomplete":errors.length>0?"blocked":"passed"}export{renderManifests,renderOmissions,completenessOf};
