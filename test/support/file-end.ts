const cleanUps: (() => void)[] = [];

/** `afterAll` for a support module. Test files share modules, so its own `afterAll` would serve only the first file. */
export function afterEachFile(cleanUp: () => void) {
  cleanUps.push(cleanUp);
}

export function runCleanUps() {
  for (const cleanUp of cleanUps) cleanUp();
}
