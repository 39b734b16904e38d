import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { RefusedError } from "../../src/support/errors.ts";
import { routesTo } from "../../src/remote/git/url.ts";
import { type Files, temporaryFolder } from "../support/files.ts";
import { commit, createRepository, git } from "../support/repository.ts";
import { gitBackend } from "./support/git-server.ts";
import { BASIC, PASSWORD, redirectTo, serve, USER } from "./support/http.ts";
import { createRunner, gitLogin, textOf } from "./support/runner.ts";

let directory: string;
const commits: Record<string, string> = {};

beforeAll(() => {
  directory = createRepository({});
  commits.untagged = commit(directory, { "which.txt": "untagged" });
  for (const name of ["v1.2.0", "v1.10.0", "v2.0.0-rc.1", "api/1.3.0"]) {
    commits[name] = commit(directory, { "which.txt": name });
    git(directory, "tag", "--annotate", "--message", "Release", name);
  }
  commits.release = commit(directory, { "which.txt": "release" });
  git(directory, "branch", "release");
  commits.main = commit(directory, { "which.txt": "main" });
});

async function served(options: { password?: boolean; protocol?: string } = {}) {
  const server = await serve(gitBackend({ other: directory }, options), options);
  return { ...server, repoURL: `${server.url}/other.git` };
}

test("a shallow mapped clone fetches what it lacks, and blames the author only if its server lacks that too", async () => {
  const clone = temporaryFolder();
  git(clone, "clone", "--quiet", "--depth=1", "--no-tags", `file://${directory}`, ".");
  const url = "https://git.example.test/other.git";
  const read = (revision: string, offline = false) =>
    createRunner()
      .run({ repoMap: [{ url, directory: clone }], offline })
      .git(url, revision);
  const remedy = expect.stringContaining("fetch-depth: 0");
  await expect(read("v1.2.0", true)).rejects.toMatchObject({ reason: "offline", remedy });
  for (const [revision, name] of Object.entries({ "v1.2.0": "v1.2.0", "1.*": "v1.10.0", release: "release" })) {
    expect(await textOf(read(revision), "which.txt")).toBe(name);
  }
  await expect(read("absent")).rejects.toThrow(RefusedError);
  git(clone, "remote", "remove", "origin");
  await expect(read("api/1.3.0")).rejects.toMatchObject({ reason: "network", remedy });
});

describe.each(["a server", "a mapped clone"])("from %s", (kind) => {
  async function open() {
    const server = await served();
    const repoMap = kind === "a server" ? [] : [{ url: `${server.url}/OTHER/`, directory }];
    return { ...server, sources: createRunner().run({ repoMap, offline: repoMap.length > 0 }) };
  }

  test("branches, tags, ranges and commits resolve as in Argo CD", async () => {
    const { sources, repoURL } = await open();
    const expected = {
      "": "main",
      HEAD: "main",
      release: "release",
      "refs/heads/release": "release",
      "v1.2.0": "v1.2.0",
      "1.*": "v1.10.0",
      ">=1.0.0-0": "v2.0.0-rc.1",
      [commits.untagged]: "untagged",
      [commits.untagged.slice(0, 7)]: "untagged",
    };
    for (const [revision, name] of Object.entries(expected)) {
      const fetched = await sources.git(repoURL, revision);
      expect([fetched.revision, await textOf(fetched, "which.txt"), fetched.credentialed]).toEqual([
        commits[name],
        name,
        kind === "a mapped clone",
      ]);
    }
    expect(await sources.git(repoURL, "1.*", { tagPrefix: "api/" })).toMatchObject({ revision: commits["api/1.3.0"] });
  });

  test("a revision that does not exist is the author's fault, and is never an option", async () => {
    const { sources, repoURL } = await open();
    const marker = path.join(temporaryFolder(), "ran");
    for (const revision of [
      "absent",
      "1.2.0",
      "3.*",
      "main~1",
      "abcdef1",
      "1".repeat(40),
      `--upload-pack=touch ${marker}`,
    ]) {
      await expect(sources.git(repoURL, revision)).rejects.toThrow(RefusedError);
    }
    expect(fs.existsSync(marker)).toBe(false);
  });
});

test("a second run asks only where the branch is; for a commit, or offline, it asks nothing", async () => {
  const [{ repoURL, asked }, runner] = [await served(), createRunner()];
  const first = runner.run();
  const [main, head] = await Promise.all([first.git(repoURL, "main"), first.git(`${repoURL}/`, "HEAD")]);
  expect(main.snapshot).toBe(head.snapshot);
  const conversations = () => asked().filter((url) => url.includes("/info/refs")).length;
  expect(conversations()).toBe(2);
  expect(await textOf(runner.run().git(repoURL, "main"), "which.txt")).toBe("main");
  expect(conversations()).toBe(1);
  await runner.run().git(repoURL, commits.main);
  await runner.run({ offline: true }).git(repoURL, "main");
  await expect(runner.run({ offline: true }).git(repoURL, "release")).rejects.toMatchObject({ reason: "offline" });
  expect(conversations()).toBe(0);
});

test("a commit is found on a server that gives only what its refs name", async () => {
  const { repoURL } = await served({ protocol: "version=0" });
  expect(await textOf(createRunner().run().git(repoURL, commits.untagged), "which.txt")).toBe("untagged");
});

test("a commit is found on a server that refuses it in JGit's words", async () => {
  const backend = gitBackend({ other: directory });
  const refusal = `ERR want ${commits.untagged} not valid`;
  const server = await serve((request, response) => {
    if (request.method === "GET" || server.requests.filter(({ url }) => url.includes("/info/refs")).length > 1)
      return backend(request, response);
    response.writeHead(200, { "content-type": "application/x-git-upload-pack-result" });
    return response.end((refusal.length + 4).toString(16).padStart(4, "0") + refusal);
  });
  const fetched = createRunner().run().git(`${server.url}/other.git`, commits.untagged);
  expect(await textOf(fetched, "which.txt")).toBe("untagged");
});

test("a runner whose git refuses to find bare repositories can fetch", async () => {
  const sources = createRunner({ ".gitconfig": "[safe]\n\tbareRepository = explicit\n" }).run();
  expect(await textOf(sources.git((await served()).repoURL, "main"), "which.txt")).toBe("main");
});

test("a passing failure is tried again", async () => {
  const backend = gitBackend({ other: directory });
  const server = await serve((request, response) =>
    server.requests.length === 1 ? response.writeHead(502).end() : backend(request, response),
  );
  expect(await createRunner().run().git(`${server.url}/other.git`, "main")).toMatchObject({ credentialed: false });
});

describe("logins", () => {
  const header = (section: string) => ({ ".gitconfig": `[${section}]\n\textraHeader = Authorization: ${BASIC}\n` });

  test("a private repository takes git's own, of any kind, and is cached apart", async () => {
    const { url, address, repoURL } = await served({ password: true });
    await expect(createRunner().run().git(repoURL, "main")).rejects.toMatchObject({ reason: "credentials" });
    for (const home of [
      gitLogin(url),
      header(`http "${url}/"`),
      { ".netrc": `machine 127.0.0.1 login ${USER} password ${PASSWORD}\n` },
      { ".gitconfig": `[url "http://${USER}:${PASSWORD}@${address}/"]\n\tinsteadOf = ${url}/\n` },
    ]) {
      const runner = createRunner(home);
      expect(await runner.run().git(repoURL, "main")).toMatchObject({ revision: commits.main, credentialed: true });
      expect(fs.readdirSync(runner.cacheDir)).toEqual(["private"]);
    }
  });

  test("a public repository gets none", async () => {
    const { url, repoURL, requests } = await served();
    const sources = createRunner(header(`http "${url}/"`)).run({ token: { serverUrl: url, token: "job-token" } });
    expect(await sources.git(repoURL, "main")).toMatchObject({ credentialed: false });
    expect(requests.filter(({ authorization }) => authorization)).toEqual([]);
  });

  test("the job's token goes to its own server only, and a header that names no server goes nowhere", async () => {
    const [own, other] = [await served({ password: true }), await served({ password: true })];
    const sources = createRunner(header("http")).run({ token: { serverUrl: own.url, token: "job-token" } });
    for (const { repoURL } of [own, other])
      await expect(sources.git(repoURL, "main")).rejects.toMatchObject({ reason: "credentials" });
    const sent = ({ requests }) =>
      requests.flatMap(({ authorization }) => (authorization ? atob(authorization.split(" ")[1]) : []));
    expect([sent(own), sent(other)]).toEqual([[expect.stringContaining("job-token")], []]);
  });

  test.each<[string, (url: string) => Files]>([
    ["a helper", gitLogin],
    ["a .netrc", () => ({ ".netrc": `machine 127.0.0.1 login ${USER} password ${PASSWORD}\n` })],
    ["a header", (url) => header(`http "${url}/"`)],
    [
      "an insteadOf",
      (url) => ({ ".gitconfig": `[url "${url.replace("//", `//${USER}:${PASSWORD}@`)}/"]\ninsteadOf = ${url}/\n` }),
    ],
  ])("%s comes before the job's token", async (_, home) => {
    const { url, repoURL } = await served({ password: true });
    const sources = createRunner(home(url)).run({ token: { serverUrl: url, token: "job-token" } });
    expect(await sources.git(repoURL, "main")).toMatchObject({ credentialed: true });
  });

  test.concurrent.each([
    ["has answered anonymously stays public", 1, false],
    ["never has is private", 0, true],
  ])("a login passes a rate limit, and a repository that %s", async (_, allowed, credentialed) => {
    const backend = gitBackend({ other: directory });
    let greetings = 0;
    const { url } = await serve((request, response) =>
      !request.headers.authorization && request.method === "GET" && ++greetings > allowed
        ? response.writeHead(429).end()
        : backend(request, response),
    );
    const fetched = await createRunner(header(`http "${url}/"`))
      .run()
      .git(`${url}/other.git`, "main");
    expect(fetched).toMatchObject({ revision: commits.main, credentialed });
  });

  const PRINTER = `!f() { echo username=${USER}; echo password=${PASSWORD}; }; f`;
  const askpass = path.join(temporaryFolder(), "askpass");
  fs.writeFileSync(askpass, `#!/bin/sh\ncase "$1" in User*) echo ${USER};; *) echo ${PASSWORD};; esac\n`, {
    mode: 0o755,
  });

  test.each([
    ["a helper", `[credential]\n\thelper = "${PRINTER}"\n`],
    [
      "a helper for a whole scheme",
      ["http", "https"].map((scheme) => `[credential "${scheme}://"]\n\thelper = "${PRINTER}"\n`).join(""),
    ],
    ["an askpass program", `[core]\n\taskPass = ${askpass}\n`],
    ["an insteadOf", `[url "http://${USER}:${PASSWORD}@"]\n\tinsteadOf = http://\n`],
  ])("%s that answers for any host serves this repository's server, and no other", async (_, config) => {
    const [own, other] = [await served({ password: true }), await served({ password: true })];
    const sources = createRunner({ ".gitconfig": config }).run({ ownUrls: [`${own.url}/fleet.git`] });
    expect(await sources.git(own.repoURL, "main")).toMatchObject({ credentialed: true });
    await expect(sources.git(other.repoURL, "main")).rejects.toMatchObject({ reason: "credentials" });
    expect(other.requests.filter(({ authorization }) => authorization)).toEqual([]);
  });

  test("a .netrc's default entry serves this repository's server, and no other", async () => {
    const [own, other] = [await served({ password: true }), await served({ password: true })];
    const login = `login ${USER} password ${PASSWORD}\n`;
    for (const netrc of [
      `default ${login}`,
      `# machine 127.0.0.1\nmachine example.test login a password b\nDEFAULT\r\n${login}`,
      `default ${login}machine 127.0.0.1\n`,
    ]) {
      const sources = createRunner({ ".netrc": netrc }).run({ ownUrls: [`${own.url}/fleet.git`] });
      expect(await sources.git(own.repoURL, "main")).toMatchObject({ credentialed: true });
      for (const url of [other.repoURL, other.repoURL.replace("//", `//${USER}@`).replace("other", "second")])
        await expect(sources.git(url, "main")).rejects.toMatchObject({ reason: "credentials" });
      await expect(sources.download(other.url)).rejects.toMatchObject({ reason: "credentials" });
    }
    expect(other.requests.filter(({ authorization }) => authorization === BASIC)).toEqual([]);
  });

  test("a .netrc's default entry leaves a server's own login working, and follows no redirect from it", async () => {
    const [{ url, repoURL }, other] = [await served({ password: true }), await served({ password: true })];
    const fallback = "default login anyone password anywhere\n";
    const listed = { ".netrc": `machine 127.0.0.1 login ${USER} password ${PASSWORD}\n${fallback}` };
    for (const home of [listed, { ...gitLogin(url), ".netrc": fallback }]) {
      expect(await createRunner(home).run().git(repoURL, "main")).toMatchObject({ credentialed: true });
    }
    const front = await serve(redirectTo(other.url.replace("127.0.0.1", "localhost")));
    await expect(createRunner(listed).run().git(`${front.url}/other.git`, "main")).rejects.toThrow("302");
    expect(other.requests.filter(({ authorization }) => authorization)).toEqual([]);
  });

  test("a server that turns strangers away with a page, and not with a 401, gets its login", async () => {
    const backend = gitBackend({ other: directory });
    const { url } = await serve((request, response) =>
      request.headers.authorization === BASIC ? backend(request, response) : response.writeHead(400).end("Sign in"),
    );
    const sources = createRunner(header(`http "${url}/"`)).run();
    expect(await sources.git(`${url}/other.git`, "main")).toMatchObject({ credentialed: true });
  });

  test("a helper that is set for one server serves it", async () => {
    const { url, repoURL } = await served({ password: true });
    const config = `[credential]\n\thelper = "${PRINTER}"\n[credential "${url}"]\n\thelper = "${PRINTER}"\n`;
    expect(await createRunner({ ".gitconfig": config }).run().git(repoURL, "main")).toMatchObject({
      credentialed: true,
    });
  });

  test("an insteadOf gives its token to no server whose address only starts like its own", async () => {
    const { address, repoURL, requests } = await served({ password: true });
    const rewriting = (start: string) =>
      createRunner({
        ".gitconfig": `[url "http://${USER}:${PASSWORD}@${start}"]\n\tinsteadOf = http://${start}\n`,
      }).run();
    await expect(rewriting(address.slice(0, -1)).git(repoURL, "main")).rejects.toMatchObject({ reason: "credentials" });
    expect(requests.filter(({ authorization }) => authorization)).toEqual([]);
    expect(await rewriting(address).git(repoURL, "main")).toMatchObject({ credentialed: true });
  });

  test("none follows a redirect to another host", async () => {
    const other = await served();
    const { url } = await serve(redirectTo(other.url.replace("127.0.0.1", "localhost")), { password: true });
    const fetchWith = (home: Files) => createRunner(home).run().git(`${url}/other.git`, "main");
    await expect(fetchWith(header(`http "${url}/"`))).rejects.toThrow("302");
    await expect(fetchWith(gitLogin(url))).rejects.toThrow("302");
    expect(other.requests.filter(({ authorization }) => authorization)).toEqual([]);
  });
});

describe("SSH", () => {
  /** Stands in for ssh: git gives it the host, and last the command to run there. */
  function sshThat(script: string) {
    const file = path.join(temporaryFolder(), "ssh");
    fs.writeFileSync(file, `#!/bin/sh\nfor command; do :; done\n${script}\n`, { mode: 0o755 });
    return { GIT_SSH_COMMAND: file };
  }

  test("takes each form of URL, through the runner's own ssh", async () => {
    const ssh = sshThat('exec sh -c "$command"');
    for (const start of ["git@127.0.0.1:", "ssh://git@127.0.0.1:2222", "git@127.0.0.1"]) {
      expect(
        await createRunner({}, ssh)
          .run()
          .git(start + directory, "v1.2.0"),
      ).toMatchObject({ revision: commits["v1.2.0"], credentialed: true });
    }
  });

  test("is told not to forward the agent, however the runner starts it", async () => {
    const { GIT_SSH_COMMAND: ssh } = sshThat('case " $* " in *" -a "*) exec sh -c "$command";; esac');
    for (const runner of [
      createRunner({}, { GIT_SSH_COMMAND: `${ssh} -A` }),
      createRunner({ ".gitconfig": `[core]\n\tsshCommand = ${ssh} -A\n` }),
      createRunner({}, { PATH: path.dirname(ssh) + path.delimiter + process.env.PATH }),
    ]) {
      const fetched = await runner.run().git(`ssh://git@127.0.0.1:2222${directory}`, "main");
      expect(fetched.revision).toBe(commits.main);
    }
  });

  test("turns to HTTPS when the runner has no key, and names the first failure if that fails too", async () => {
    const { url } = await served();
    const ssh = sshThat('echo "Permission denied (publickey)." >&2; exit 255');
    const sources = createRunner({ ".gitconfig": `[url "${url}/"]\n\tinsteadOf = https://127.0.0.1/\n` }, ssh).run();
    expect(await sources.git("git@127.0.0.1:other.git", "main")).toMatchObject({ revision: commits.main });
    await expect(sources.git("git@127.0.0.1:absent.git", "main")).rejects.toThrow("Permission denied (publickey)");
  });
});

test.each([
  "",
  "/srv/repo",
  "./repo",
  "../a:b",
  "C:\\repo",
  "c:/repo",
  "file:///srv/repo",
  "ext::sh -c id",
  "fd::3",
  "s3://bucket/repo",
  "--upload-pack=id",
  "ssh://-oProxyCommand=id/repo",
  "ssh://-a@host/repo",
  "git@-host:repo",
  "git@host:-repo",
  "git@host:repo\nx",
])("%j is no URL that a pull request may name", (url) => expect(() => routesTo(url)).toThrow(RefusedError));

describe("submodules", () => {
  function repositoryWith(modules: Record<string, { url: string; commit: string; update?: string }>) {
    const sections = Object.entries(modules).map(
      ([at, { url, update = "checkout" }]) => `[submodule "${at}"]\npath = ${at}\nurl = ${url}\nupdate = ${update}\n`,
    );
    const parent = createRepository({ ".gitmodules": sections.join("") });
    for (const [at, module] of Object.entries(modules))
      git(parent, "update-index", "--add", "--cacheinfo", `160000,${module.commit},${at}`);
    git(parent, "commit", "--quiet", "--message", "Add submodules");
    return parent;
  }

  test("are filled in at their commits, nested and by relative URL, and a private one makes the whole private", async () => {
    const inner = await served({ password: true });
    const middle = repositoryWith({ inner: { url: inner.repoURL, commit: commits.release } });
    const top = repositoryWith({ "vendor/middle": { url: "../middle.git", commit: git(middle, "rev-parse", "HEAD") } });
    const { url } = await serve(gitBackend({ top, middle }));
    const fetched = await createRunner(gitLogin(inner.url)).run().git(`${url}/top.git`, "main");
    expect(fetched).toMatchObject({ credentialed: true, missingSubmodules: new Map() });
    const root = temporaryFolder();
    await fetched.snapshot.checkout(["vendor"], root);
    expect(fs.readFileSync(`${root}/vendor/middle/inner/which.txt`, "utf8")).toBe("release");
  });

  test("that cannot be had are listed with their fault, and a local path is never read", async () => {
    const top = repositoryWith({
      local: { url: directory, commit: commits.main },
      locked: { url: (await served({ password: true })).repoURL, commit: commits.main },
      unwanted: { url: directory, commit: commits.main, update: "none" },
    });
    const { url } = await serve(gitBackend({ top }));
    const { missingSubmodules } = await createRunner().run().git(`${url}/top.git`, "main");
    expect(Object.fromEntries(missingSubmodules)).toEqual({
      local: expect.any(RefusedError),
      locked: expect.objectContaining({ reason: "credentials" }),
    });
  });
});
