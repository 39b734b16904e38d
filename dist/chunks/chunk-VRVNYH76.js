import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
function memoize(store,key,compute){return store.has(key)||store.set(key,compute()),store.get(key)}function oncePerPair(compute){let results=new WeakMap;return(a,b)=>memoize(memoize(results,a,()=>new WeakMap),b,()=>compute(a,b))}function once(compute){let held;return()=>(held??={value:compute()}).value}function groupBy(items,keyOf){let groups=new Map;for(let item of items)memoize(groups,keyOf(item),
()=>[]).push(item);return groups}export{memoize,oncePerPair,once,groupBy};
