import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
function listingVerdict(findings){let errors=findings.filter(({severity})=>severity==="error");return errors.some(({rule})=>rule==="not-evaluated")?"incomplete":errors.length>0?"blocked":"passed"}export{listingVerdict};
