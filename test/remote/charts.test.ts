import fs from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { RefusedError } from "../../src/support/errors.ts";
import { MAX_DOCUMENT_SIZE, MAX_UNPACKED_BYTES } from "../../src/support/limits.ts";
import { temporaryFolder } from "../support/files.ts";
import { chartRepository, tarball } from "./support/archives.ts";
import { BASIC, certificate, files, PASSWORD, redirectTo, serve, USER } from "./support/http.ts";
import { createRunner, helmLogin, textOf } from "./support/runner.ts";

const REPOSITORY = chartRepository("web", ["1.2.0", "1.10.0", "1.2.7", "2.0.0-rc.1", "v0.9.0"]);
const web = (repoURL: string, version = "1.2.0") => ({ repoURL, chart: "web", version });

test.each([
  ["1.2.0", "1.2.0", "1.2.0"],
  ["1.*", "1.10.0", "1.10.0"],
  [">=1.0, <1.5", "1.2.7", "1.2.7"],
  ["*", "1.10.0", "1.10.0"],
  ["", "1.10.0", "1.10.0"],
  [">=2.0.0-0", "2.0.0-rc.1", "2.0.0-rc.1"],
  ["1.2", "1.2.7", "1.2"],
  ["0.9.0", "v0.9.0", "0.9.0"],
])("the version %j gives chart %s, as revision %s", async (version, chosen, revision) => {
  const server = await serve(files(REPOSITORY));
  const fetched = await createRunner().run().chart(web(server.url, version));
  expect(fetched).toMatchObject({ revision, credentialed: false });
  expect(await textOf(fetched, "Chart.yaml")).toContain(`version: ${chosen}\n`);
});

test("a repository that Helm reads through a plugin is not the author's fault", async () => {
  const sources = createRunner().run({ offline: true });
  for (const url of ["s3://charts/stable", "gs://charts"])
    await expect(sources.chart(web(url))).rejects.toMatchObject({ reason: "plugin" });
});

test("a server may send large headers, and have its authority in SSL_CERT_FILE", async () => {
  const { certFile, cert, key } = certificate();
  const { url } = await serve(
    (request, response) => files(REPOSITORY)(request, response.setHeader("x-policy", "a".repeat(20_000))),
    { tls: { cert, key } },
  );
  expect(await createRunner({}, { SSL_CERT_FILE: certFile }).run().chart(web(url))).toMatchObject({
    revision: "1.2.0",
  });
});

test("an index may be larger than any other YAML document", async () => {
  const entry = (version: string) => `  - urls:\n    - web-${version}.tgz\n    version: ${version}\n`;
  const other = `  web-other:\n${entry("1.10.0")}    description: ${"a".repeat(MAX_DOCUMENT_SIZE)}\n`;
  const index = `apiVersion: v1\nentries:\n${other}  web:\n${entry("1.2.0")}${entry("1.2.7")}generated: today\n`;
  const { url } = await serve(files({ ...REPOSITORY, "/index.yaml": index }));
  expect(await createRunner().run().chart(web(url, "1.*"))).toMatchObject({ revision: "1.2.7" });
});

test("a chart is asked for as an archive, which a server such as GitHub's API needs", async () => {
  const { url } = await serve((request, response) =>
    request.url.endsWith(".tgz") && !request.headers.accept?.includes("application/octet-stream")
      ? response.end('{"name":"web-1.2.0.tgz"}')
      : files(REPOSITORY)(request, response),
  );
  expect(await textOf(createRunner().run().chart(web(url)), "Chart.yaml")).toContain("version: 1.2.0");
});

test("a run fetches each thing once; the next needs no request for an exact version, and the index for a range", async () => {
  const [server, runner] = [await serve(files(REPOSITORY)), createRunner()];
  const first = runner.run();
  const [exact, ranged] = await Promise.all([
    first.chart(web(server.url, "1.10.0")),
    first.chart(web(`${server.url}/`, "^1")),
  ]);
  expect(exact.snapshot).toBe(ranged.snapshot);
  expect(server.asked()).toEqual(["/index.yaml", "/web-1.10.0.tgz"]);
  const again = await runner.run().chart(web(server.url, "1.10.0"));
  expect(again.snapshot.entry("").id).toBe(exact.snapshot.entry("").id);
  expect(await runner.run({ offline: true }).chart(web(server.url, "^1"))).toMatchObject({ revision: "1.10.0" });
  expect(server.asked()).toEqual([]);
  await runner.run().chart(web(server.url, "^1"));
  expect(server.asked()).toEqual(["/index.yaml"]);
});

test("a chart, version or repository that does not exist is the author's fault; a page that is no index is not", async () => {
  const { url } = await serve(files({ ...REPOSITORY, "/portal/index.yaml": "<html>Log in</html>" }));
  const sources = createRunner().run();
  for (const reference of [
    web(url, "3.0.0"),
    web(url, "3.*"),
    web(url, "latest"),
    { ...web(url), chart: "constructor" },
    web(`${url}/absent`),
    web(`file://${temporaryFolder()}`),
  ]) {
    await expect(sources.chart(reference)).rejects.toThrow(RefusedError);
  }
  await expect(sources.chart(web(`${url}/portal`))).rejects.toMatchObject({ reason: "network" });
});

describe("a private repository", () => {
  test("needs Helm's login for exactly its URL, and is cached apart", async () => {
    const { url } = await serve(files(REPOSITORY), { password: true });
    await expect(
      createRunner(helmLogin(`${url}/other`))
        .run()
        .chart(web(url)),
    ).rejects.toMatchObject({
      reason: "credentials",
      remedy: expect.stringContaining(`helm repo add NAME ${url}`),
    });
    const runner = createRunner(helmLogin(`${url}/`));
    expect(await runner.run().chart(web(url))).toMatchObject({ credentialed: true });
    expect(await runner.run({ offline: true }).chart(web(url))).toMatchObject({ credentialed: true });
    expect(fs.readdirSync(runner.cacheDir)).toEqual(["private"]);
  });

  test("keeps its login from another host that its index names, unless Helm was told to pass it on", async () => {
    const storage = await serve(files(REPOSITORY));
    const { url } = await serve(files(chartRepository("web", ["1.2.0"], `${storage.url}/`)), { password: true });
    for (const pass_credentials_all of [false, true]) {
      const login = helmLogin(url, { username: USER, password: PASSWORD, pass_credentials_all });
      expect(await createRunner(login).run().chart(web(url))).toMatchObject({ credentialed: true });
    }
    expect(storage.requests.map(({ authorization }) => authorization)).toEqual([undefined, BASIC]);
  });

  test("keeps its login from the host of a redirect", async () => {
    const storage = await serve(files(REPOSITORY));
    const { url } = await serve(redirectTo(storage.url), { password: true });
    await createRunner(helmLogin(url)).run().chart(web(url));
    expect(storage.requests.map(({ authorization }) => authorization)).toEqual([undefined, undefined]);
  });

  test("may have its own authority and want a client certificate", async () => {
    const { certFile, keyFile, cert, key } = certificate();
    const { url } = await serve(files(REPOSITORY), { tls: { cert, key, ca: cert, requestCert: true } });
    await expect(createRunner(helmLogin(url, { certFile, keyFile })).run().chart(web(url))).rejects.toThrow(
      "self-signed",
    );
    const runner = createRunner(helmLogin(url, { caFile: certFile, certFile, keyFile }));
    expect(await runner.run().chart(web(url))).toMatchObject({ credentialed: true });
  });
});

describe("a chart's archive", () => {
  async function unpack(archive: Buffer) {
    const { url } = await serve(files({ ...REPOSITORY, "/web-1.2.0.tgz": archive }));
    return (await createRunner().run().chart(web(url))).snapshot;
  }

  test.each(["\n", "stray bytes"])("may be followed by %j", async (stray) => {
    const snapshot = await unpack(Buffer.concat([tarball({ "web/Chart.yaml": "name: web" }), Buffer.from(stray)]));
    expect(await snapshot.text(snapshot.entry("Chart.yaml"))).toBe("name: web");
  });

  test("gives its plain files, and no symlink or .git", async () => {
    const snapshot = await unpack(
      tarball({ "web/Chart.yaml": "", "web\\templates\\a.yaml": "", "web/link": { link: "/" }, "web/.git/config": "" }),
    );
    expect(snapshot.descendants("").map(({ path }) => path)).toEqual(["Chart.yaml", "templates", "templates/a.yaml"]);
  });

  test.each([
    ["climbs out", tarball({ "web/Chart.yaml": "", "web/../../a": "" }), "illegal path"],
    ["climbs out on Windows", tarball({ "web/Chart.yaml": "", "web/..\\..\\a": "" }), "illegal path"],
    ["has no Chart.yaml", tarball({ "web/values.yaml": "" }), "Chart.yaml file is missing"],
    ["is cut short", tarball({ "web/Chart.yaml": "" }).subarray(0, 40), "not a valid archive"],
    ["is compressed twice", gzipSync(tarball({ "web/Chart.yaml": "" })), "not a valid archive"],
    ["is a web page", Buffer.from("<html>"), "not a chart archive"],
  ])("is refused if it %s", async (_, archive, message) => {
    await expect(unpack(archive)).rejects.toThrow(message);
  });

  test("is not unpacked past the limit", async () => {
    const mebibytes = Array(MAX_UNPACKED_BYTES / 2 ** 20 + 1).fill(gzipSync(Buffer.alloc(2 ** 20)));
    await expect(unpack(Buffer.concat(mebibytes))).rejects.toThrow("limit of 512 MiB unpacked");
  });
});
