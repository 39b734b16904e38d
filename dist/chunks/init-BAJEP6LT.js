import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
import{instanceOfExport,readInventory,readLiveExport,withoutHttpLogin}from"./chunk-76SLO6FX.js";import{withOptions}from"./chunk-3KEG2OVL.js";import{atRef}from"./chunk-T3XPNDH5.js";import{mayNeedNoDeclaration}from"./chunk-FZLVWL6I.js";import{pluginsDefinedIn}from"./chunk-A4IRNOBE.js";import"./chunk-DJSTVNJY.js";import{printAndSetStatus}from"./chunk-5BWAPCTT.js";
import"./chunk-OJWDGGNX.js";import{DEFAULT_CONFIG_PATH,RootConfig,joinByName}from"./chunk-BP5SXH3O.js";import{readTextFile,withoutCredentials}from"./chunk-OI37MSWL.js";import"./chunk-ODHWZPMA.js";import"./chunk-7SG4UCJU.js";import"./chunk-4QEQTK3X.js";import{pluginName}from"./chunk-UQWG2DVY.js";import"./chunk-PLTKPBZE.js";import"./chunk-NEO3J3X5.js";
import"./chunk-4JNU2YBT.js";import"./chunk-DBFLMOEY.js";import"./chunk-3VNGF2D5.js";import"./chunk-QKZYBTIB.js";import"./chunk-ESVLUJXK.js";import"./chunk-IUF5MSUB.js";import"./chunk-V37WKY5E.js";import"./chunk-HCC4HZHP.js";import"./chunk-LMHSL3Q2.js";import"./chunk-SYA2I662.js";import"./chunk-NUDAJ7OD.js";import"./chunk-DKGLSOVQ.js";
import"./chunk-Z4A7WUKD.js";import"./chunk-7LOY6JZZ.js";import{IN_CLUSTER,inPromotionOrder}from"./chunk-YHNEYXOY.js";import"./chunk-5PQJPUIA.js";import{DEFAULT_ARGOCD_VERSION,defaultKubeVersion,repositoryIdentity}from"./chunk-2RXQHK33.js";import{joinInside}from"./chunk-EZYE5URE.js";import"./chunk-XZCJEWZX.js";import"./chunk-4FDCAPWF.js";import"./chunk-AXQQA6MM.js";
import"./chunk-PCWA4PU2.js";import"./chunk-27KCCHHY.js";import"./chunk-UIMRLSCW.js";import"./chunk-IZD27ZVG.js";import"./chunk-MKDUIQ2G.js";import{dumpYaml}from"./chunk-3K5ERW5M.js";import"./chunk-CURR76J5.js";import"./chunk-D7YOT77D.js";import"./chunk-55LGNY2B.js";import"./chunk-PIEPINKC.js";import"./chunk-KPU2HZRE.js";import"./chunk-O6GX37AM.js";
import"./chunk-7R3WLUMC.js";import"./chunk-UM4JRN3N.js";import"./chunk-JVBPLM4T.js";import"./chunk-LRWSZ5YA.js";import{listAt,objectAt,stringAt,stringsAt,toJsonText,valueAt}from"./chunk-5UH6BMQ3.js";import"./chunk-EERAUHVU.js";import"./chunk-G67WUJF3.js";import"./chunk-CLSKNYTU.js";import{groupBy}from"./chunk-XEZZBTQL.js";import"./chunk-NL4JOOAH.js";
import{printable}from"./chunk-CBW4XDL5.js";import{ACTION_REFERENCE,PROJECT_URL,docsUrl,schemaUrl}from"./chunk-POPLGUGU.js";import"./chunk-ILOLYRET.js";import{UsageError}from"./chunk-SKSZNDVI.js";import"./chunk-XF6PFM5X.js";import"./chunk-V2T3OXBR.js";import"./chunk-XMKKQYRH.js";import{require_dist}from"./chunk-P5PP7POX.js";import{__toESM}from"./chunk-EYB3TOXQ.js";import fs2 from"node:fs";import path2 from"node:path";var RELEVANT_SETTING=/^(?:(?:kustomize|helm|jsonnet)\.|application\.(?:resourceTrackingMethod|instanceLabelKey)$|cluster\.inClusterEnabled$|globalProjects$|resource\.(?:exclusions|inclusions|compareoptions|customizations$|customizations\.ignoreDifferences\.))/,RELEVANT_PARAMETER=/^(?:application\.namespaces$|applicationsetcontroller\.(?:policy$|enable\.|global\.)|controller\.diff\.|reposerver\.(?:include\.hidden|max\.combined))/,
LIVE_ANNOTATION=/last-applied-configuration|tracking-id|\/refresh$|^notified\./;function liveFactsOf(live,{instances,fleet}){let{head}=fleet.sides,known=instanceOfExport(instances,live)??(instances.length===1?instances[0]:void 0),lacking=(all,inGit=[])=>all.filter(({parent,namespace,name})=>!parent&&!inGit.some(each=>each.namespace===namespace&&each.name===name)),applications=lacking(live.applications,
known?.applications),ownUrls=[...new Set(live.applications.flatMap(({object})=>ownUrlOf(objectAt(object,"spec","source"),head)??[]))],roots=new Map(applications.filter(isParent).flatMap(app=>[rootFor(app,ownUrls,head)??[]].flat().map(root=>[app,root]))),projects=lacking(live.projects,known?.projects).filter(({name})=>name!=="default"),manifests=[...applications.filter(app=>!roots.has(app)),...lacking(
live.sets,known?.sets),...projects],instance={name:known?.name??live.namespace,namespace:live.namespace,roots:[...roots.values()],argocdVersion:live.version,settings:notInGit(live.settings,RELEVANT_SETTING,known&&settingsInGit(known)),parameters:notInGit(live.parameters,RELEVANT_PARAMETER,known?.settings.parameters),clusters:live.clusters.length>0?[...live.clusters]:[{name:IN_CLUSTER.name}]},clean=value=>withoutCredentials(
value,live.secrets);return{instance:{...instance,roots:instance.roots.map(clean),clusters:instance.clusters?.map(clean)},repoUrls:ownUrls.filter(url=>!head.isOwnUrl(url)).map(withoutHttpLogin),manifests:manifests.map(({object})=>clean(asWritten(object)))}}function isParent({object}){return listAt(object,"status","resources").some(entry=>/^Application(?:Set)?$/.test(stringAt(entry,"kind")??""))}function ownUrlOf(source,head){
let{repoURL,path:path3}=stringsAt(source);if(!repoURL||path3===void 0)return;let nameOf=url=>repositoryIdentity(url).split("/").at(-1),isNamesake=nameOf(repoURL)===nameOf(head.self.repoURL)&&head.snapshot.resolve(path3)!==void 0;return head.isOwnUrl(repoURL)||isNamesake?repoURL:void 0}function rootFor({object,name},ownUrls,head){if(listAt(object,"spec","sources").length>0)return;let{repoURL,targetRevision,
path:path3,...options}=objectAt(object,"spec","source"),isOwn=ownUrls.some(url=>url===repoURL),followsTarget=isOwn&&[void 0,"","HEAD",head.self.targetRevision].some(each=>each===targetRevision),folder=typeof path3=="string"?joinInside("",path3)||".":void 0,helm=valueAt(object,"status","sourceType")==="Helm"?{helm:{releaseName:name,...objectAt(options,"helm")}}:{},root={...!isOwn&&{repoURL},path:folder,
...!followsTarget&&{targetRevision},...options,...helm};return RootConfig.safeParse(JSON.parse(toJsonText(root))).data}function settingsInGit({settings,inferred}){return Object.fromEntries(Object.entries(settings.values).filter(([key])=>!inferred?.settings.some(each=>each.key===key)))}function notInGit(live,relevant,inGit={}){let entries=Object.entries(live).filter(([key,value])=>relevant.test(key)&&
inGit[key]!==value);return entries.length>0?Object.fromEntries(entries):void 0}function asWritten(object){let{name,namespace,labels,finalizers}=objectAt(object,"metadata"),kept=Object.entries(stringsAt(object,"metadata","annotations")).filter(([key])=>!LIVE_ANNOTATION.test(key)),metadata={name,namespace,labels,annotations:kept.length>0?Object.fromEntries(kept):void 0,finalizers};return{apiVersion:object.
apiVersion,kind:object.kind,metadata,spec:object.spec}}async function pluginDeclarations(snapshot){let needed=(await pluginsDefinedIn(snapshot)).filter(plugin=>!mayNeedNoDeclaration(plugin)),plugins=[...new Map(needed.map(plugin=>[pluginName(plugin),plugin])).values()];return plugins.length===0?"":["Git defines these plugins. Their commands would run on a pull request's files, so review each before you","uncomment it. Add `reads: [PATH, ...]` to run o\
ne only when its folder or those paths change.",...dumpYaml({plugins}).trimEnd().split(/\r\n|[\r\n]/)].map(line=>`# ${line}
`).join("")}var import_yaml3=__toESM(require_dist(),1);import{posix}from"node:path";var LIVE_MANIFESTS_PATH=".wetdiff/outside-git.yaml",READ_BY_ARGO_CD=/\.(ya?ml|json|jsonnet)$|^Kustomization$/;function starterConfig(loaded,inventory,live){let{fleet:{sides},config}=loaded,{instances,clusters:known,repoUrls:_urls,version:_version,...kept}=config,clusters=joinByName(inventory,known),repoUrls=[...new Set([...sides.urls,...live?.repoUrls??[]])].filter(url=>!sides.run.urls.includes(url)),
lacksClusters=!live&&loaded.instances.some(({sets})=>sets.some(({gaps})=>gaps.length>0));return[comment(`yaml-language-server: $schema=${schemaUrl("config")}`,`Every key is optional: ${docsUrl("config.md")}`)+keys({version:1}),config.kubeVersion===void 0&&versionsComment(loaded),repoUrls.length>0&&comment("The Applications name this repository by a URL that is none of its remotes.")+keys({repoUrls}),
clusters.length>0&&comment("The clusters that git does not hold. Move each under its instance if there are several.")+keys({clusters}),clusters.length===0&&lacksClusters&&comment("Some sets select clusters that git does not hold. This prints the config with them:","  argocd cluster list -o json > clusters.json && wetdiff init --stdout --clusters clusters.json"),comment("Where Applications first co\
me from. Listing them turns discovery off: delete this to have new roots found.")+keys({instances:withLiveFacts(instances??discoveredInstances(loaded),live)}),config.environments===void 0&&environmentsComment(loaded),Object.values(kept).some(value=>value!==void 0)&&keys(kept)].filter(Boolean).join(`
`)}function liveManifestsFile({manifests}){return comment("These were made outside git, by Terraform, an operator or by hand. Only wetdiff reads this copy.","Credentials are replaced by (hidden).")+manifests.map(dumpYaml).join(`---
`)}function withLiveFacts(instances,live){if(!live)return[...instances];let{instance,manifests}=live,inGit=instances.find(({name})=>name===instance.name),isReplaced=({path:path3})=>instance.roots.some(root=>!("repoURL"in root)&&[path3,posix.dirname(path3??"")].includes(root.path)),roots=[...(inGit?.roots??[]).filter(root=>!isReplaced(root)&&root.path!==LIVE_MANIFESTS_PATH),...instance.roots,...manifests.
length>0?[{path:LIVE_MANIFESTS_PATH}]:[]],joined={...inGit,...instance,roots:[...new Map(roots.map(root=>[toJsonText(root),root])).values()],argocdVersion:instance.argocdVersion??inGit?.argocdVersion,settings:(inGit?.settings??instance.settings)&&{...inGit?.settings,...instance.settings},parameters:(inGit?.parameters??instance.parameters)&&{...inGit?.parameters,...instance.parameters},clusters:joinByName(
instance.clusters?.map(cluster=>({...inGit?.clusters?.find(({name})=>name===cluster.name),...withoutUndefined(cluster)})),inGit?.clusters)};return inGit?instances.map(each=>each===inGit?joined:each):[...instances,joined]}function withoutUndefined(value){return Object.fromEntries(Object.entries(value).filter(([,item])=>item!==void 0))}function discoveredInstances({fleet}){return fleet.discovery.instances.
map(({name,namespace,roots})=>({name,namespace,roots:asFolders(roots,fleet.sides.head.snapshot)}))}function asFolders(roots,snapshot){return[...groupBy(roots,({path:path3})=>snapshot.entry(path3)?.kind==="file"?posix.dirname(path3):".")].flatMap(([folder,held])=>folder==="."?held:snapshot.children(folder).filter(({name})=>READ_BY_ARGO_CD.test(name)).length===held.length?[{path:folder}]:held)}function versionsComment({
instances}){let versions=[...new Set(instances.map(({settings})=>settings.version))];return comment(`Taken to be Argo CD ${versions.join(", ")}. Git cannot tell the clusters' Kubernetes version, which validation uses.`,`kubeVersion: "${defaultKubeVersion(versions[0]??DEFAULT_ARGOCD_VERSION)}"`)}function environmentsComment({instances}){let names=inPromotionOrder(instances.flatMap(({applications})=>applications).
map(({environment})=>environment));return comment(`The environments, in promotion order: ${names.join(", ")||"none"}. To group them otherwise:`,"environments:",'  - { name: production, applications: ["*-prod"] }')}function comment(...lines){return lines.map(line=>`# ${line.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu," ")}
`).join("")}function keys(config){return(0,import_yaml3.stringify)(config,{lineWidth:0,aliasDuplicateObjects:!1,compat:"yaml-1.1"})}import fs from"node:fs";import path from"node:path";var import_yaml4=__toESM(require_dist(),1);function starterWorkflow({fleet,instances}){let applications=instances.flatMap(instance=>instance.applications),branches=new Set([fleet.sides.run.targetBranch,...applications.flatMap(({branch})=>branch??[])]);return`name: wetdiff
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:
  push:
    branches: ${(0,import_yaml4.stringify)([...branches],{collectionStyle:"flow",flowCollectionPadding:!1,lineWidth:0}).trim()}
permissions:
  actions: read
  checks: write
  contents: read
  pull-requests: write
jobs:
  wetdiff:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: ${ACTION_REFERENCE}
`}var INSTALL=`npm install --global git+${PROJECT_URL}.git#v1`,[GITLAB_MAIN,GITLAB_JOB]=[".gitlab-ci.yml",".gitlab/wetdiff.yml"],WORKFLOW_FOLDERS={gitea:[".gitea/workflows",".github/workflows"],forgejo:[".forgejo/workflows",".gitea/workflows",".github/workflows"]},SIGNS=[{forge:"gitlab",host:/gitlab/,file:GITLAB_MAIN},{forge:"forgejo",host:/forgejo|^codeberg\.org$/,file:".forgejo"},{forge:"gitea",host:/gitea/,
file:".gitea"},{forge:"github",host:/github/,file:".github"}];function starterPipeline(loaded,chosen){let{urls,repository}=loaded.fleet.sides.run,has=name=>fs.existsSync(path.join(repository.directory,name)),forge=chosen??forgeOfRemote(urls[0]??"",has);if(forge==="github")return{files:{".github/workflows/wetdiff.yaml":starterWorkflow(loaded)},steps:[]};if(forge!=="gitlab"){let folders=WORKFLOW_FOLDERS[forge];
return{files:{[`${folders.find(has)??folders[0]}/wetdiff.yaml`]:giteaWorkflow(forge)},steps:[]}}let token="Set the masked CI/CD variable WETDIFF_TOKEN to an access token with the scope `api`, for the comment.";return has(GITLAB_MAIN)?{files:{[GITLAB_JOB]:gitLabJob()},steps:[`List ${GITLAB_JOB} under \`include\` in ${GITLAB_MAIN}.`,token]}:{files:{[GITLAB_JOB]:gitLabJob(),[GITLAB_MAIN]:`include:
  - local: ${GITLAB_JOB}
`},steps:[token]}}function forgeOfRemote(url,has){let name=/^(?:[\w+]+:\/\/)?(?:[^/@]*@)?([^/:]*)/.exec(url.toLowerCase())?.[1]??"";return(SIGNS.find(({host})=>host.test(name))??SIGNS.find(({file})=>has(file)))?.forge??"github"}function gitLabJob(){return`wetdiff:
  image: node:24
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # GitLab shows a merge request's findings only if the target branch has a report too.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - ${INSTALL}
    - wetdiff ci
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
`}function giteaWorkflow(forge){return`name: wetdiff
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
${forge==="gitea"?`permissions:
  actions: read
  contents: read
  pull-requests: write
`:""}jobs:
  wetdiff:
    # Any of your runners' labels will do.
    runs-on: ubuntu-latest
    container: node:24
    steps:
      - uses: actions/checkout@v4
      - run: ${INSTALL}
      - run: wetdiff ci
        env:
          WETDIFF_TOKEN: \${{ secrets.GITHUB_TOKEN }}
`}async function run(flags,terminal){let{ref,clusters,from,force,stdout}=flags,inventory=clusters===void 0?[]:readInventory(await readTextFile(clusters),clusters),exported=from===void 0?void 0:readLiveExport(await readTextFile(from),from),{repository,config,configPath,pipeline,live}=await withOptions(flags,terminal,options=>atRef({...options,ref},{renders:!1,mayBeEmpty:exported!==void 0},async loaded=>{
let facts=exported&&liveFactsOf(exported,loaded);return{repository:loaded.fleet.sides.run.repository,config:starterConfig(loaded,inventory,facts)+await pluginDeclarations(loaded.fleet.sides.head.snapshot),configPath:flags.config===void 0?loaded.fleet.sides.configs.path:DEFAULT_CONFIG_PATH,pipeline:starterPipeline(loaded,flags.forge),live:facts?.manifests.length?{[LIVE_MANIFESTS_PATH]:liveManifestsFile(
facts)}:void 0}}));if(stdout&&live&&terminal.stderr.write(`The config names ${LIVE_MANIFESTS_PATH}. Run without --stdout to write it.
`),stdout)return printAndSetStatus(terminal,config);if(!repository.hasWorkTree)throw new UsageError(`${repository.directory} has no working tree to write to. Pass --stdout.`);let lines=Object.entries({...pipeline.files,[configPath]:config,...live}).map(([name,text])=>{let file=path2.join(repository.directory,name);return fs2.lstatSync(file,{throwIfNoEntry:!1})&&!force?`Kept ${name}, which exists. \
Pass --force to overwrite it.`:(fs2.mkdirSync(path2.dirname(file),{recursive:!0}),fs2.rmSync(file,{force:!0}),fs2.writeFileSync(file,text),`Wrote ${name}.`)});printAndSetStatus(terminal,printable([...lines,...pipeline.steps,exported?`\`wetdiff verify ${from}\` compares the result with the export.`:"`wetdiff apps` shows what was found."].join(`
`)))}export{run};
