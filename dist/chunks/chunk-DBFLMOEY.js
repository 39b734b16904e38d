import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);
var[FIRST_NODE_PORT,LAST_NODE_PORT]=[3e4,32767];function isUnusualNodePort(port){return typeof port=="number"&&port>=1&&port<=65535&&(port<FIRST_NODE_PORT||port>LAST_NODE_PORT)}export{FIRST_NODE_PORT,LAST_NODE_PORT,isUnusualNodePort};
