import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
var caches=[],runsInProgress=0;function sharedCache(){let cache=new Map;return caches.push(cache),cache}function retainSharedCaches(){return runsInProgress++,()=>{if(--runsInProgress===0)for(let cache of caches)cache.clear()}}export{sharedCache,retainSharedCaches};
