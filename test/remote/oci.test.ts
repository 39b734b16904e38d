import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { RefusedError } from "../../src/support/errors.ts";
import { temporaryFolder } from "../support/files.ts";
import { chartArchive, chartRepository, tarball } from "./support/archives.ts";
import { BASIC, certificate, files, type Handler, PASSWORD, redirectTo, serve, USER } from "./support/http.ts";
import { startRegistry } from "./support/registry.ts";
import { createRunner, registryLogin, textOf } from "./support/runner.ts";

const CHART_LAYER = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";

let registry: Awaited<ReturnType<typeof startRegistry>>;
const web = (address: string, version = "1.0.0") => ({
  repoURL: `${address}/charts`,
  chart: "web",
  version,
  plainHttp: true,
});
const loggedIn = (address = registry.address) => createRunner(registryLogin(address));
const open: Handler = (request, response) => registry.forward(request, response, BASIC);

beforeAll(async () => {
  registry = await startRegistry();
  for (const version of ["1.0.0", "1.1.0+build.5"]) registry.pushChart("charts", "web", version);
});

describe("a chart in a registry", () => {
  test("is pulled by version or range, with + for a tag's _", async () => {
    const sources = loggedIn().run();
    expect(await textOf(sources.chart(web(`oci://${registry.address}`)), "Chart.yaml")).toContain("version: 1.0.0");
    expect(await sources.chart(web(registry.address, "1.x"))).toMatchObject({
      revision: "1.1.0+build.5",
      credentialed: true,
    });
  });

  test("needs no plain-HTTP setting on loopback", async () => {
    const reference = { ...web(registry.address), plainHttp: undefined };
    expect(await loggedIn().run().chart(reference)).toMatchObject({ revision: "1.0.0" });
  });

  test("may be named by a Helm repository's index", async () => {
    const index = chartRepository("web", ["1.0.0"])["/index.yaml"].replace(
      "web-1.0.0.tgz",
      `oci://${registry.address}/charts/web:1.0.0`,
    );
    const { url } = await serve(files({ "/index.yaml": index }));
    expect(
      await loggedIn()
        .run()
        .chart({ ...web(""), repoURL: url }),
    ).toMatchObject({ credentialed: true });
  });

  test("may be named there by its digest", async () => {
    const layers = [chartArchive("web", "3.0.0")];
    const digest = await registry.pushArtifact("pinned/web", "other", layers, CHART_LAYER);
    const address = `oci://${registry.address}/pinned/web@${digest}`;
    const index = chartRepository("web", ["3.0.0"])["/index.yaml"].replace("web-3.0.0.tgz", address);
    const { url } = await serve(files({ "/index.yaml": index }));
    const fetched = loggedIn().run().chart({ repoURL: url, chart: "web", version: "3.0.0" });
    expect(await textOf(fetched, "Chart.yaml")).toContain("version: 3.0.0");
  });

  test.each(["latest", "1.1.0_build.5"])("is refused under the tag %s, as Helm refuses it", async (version) => {
    await registry.pushIndex("charts/web", "latest", ["1.0.0"]);
    const { address } = await serve(open);
    const args = ["show", "chart", `oci://${address}/charts/web`, `--version=${version}`, "--plain-http"];
    const env = { PATH: process.env.PATH, HOME: temporaryFolder() };
    await expect(promisify(execFile)("helm", args, { env })).rejects.toThrow("improper constraint");
    await expect(createRunner().run().chart(web(address, version))).rejects.toThrow("improper constraint");
  });

  test.each([
    ["stays public if anyone can list its tags", /manifests|blobs/, false],
    ["is private if nothing shows otherwise", /./, true],
  ])("is pulled with the login past a rate limit, and %s", async (_, limited, credentialed) => {
    const { address } = await serve((request, response) =>
      !request.headers.authorization && limited.test(request.url)
        ? response.writeHead(429, { "retry-after": "3600" }).end()
        : open(request, response),
    );
    expect(await loggedIn(address).run().chart(web(address))).toMatchObject({ credentialed });
    await expect(createRunner().run().chart(web(address))).rejects.toThrow("429");
  });

  test("is the author's fault if it does not exist, and ours if the login is missing", async () => {
    const reference = web(registry.address);
    for (const change of [
      { version: "9.0.0" },
      { version: "9.x" },
      { version: "../../x" },
      { chart: "absent" },
      { chart: "../web" },
    ]) {
      await expect(
        loggedIn()
          .run()
          .chart({ ...reference, ...change }),
      ).rejects.toThrow(RefusedError);
    }
    await expect(loggedIn("127.0.0.1").run().chart(reference)).rejects.toMatchObject({
      reason: "credentials",
      remedy: expect.stringContaining(`helm registry login ${registry.address}`),
    });
  });

  test("is found with Docker's login, or a credential helper's", async () => {
    const helpers = temporaryFolder();
    const helper = `#!/bin/sh\n[ "$1 $(cat)" = "get ${registry.address}" ] && echo '{"Username":"${USER}","Secret":"${PASSWORD}"}'\n`;
    fs.writeFileSync(path.join(helpers, "docker-credential-test"), helper, { mode: 0o755 });
    for (const home of [
      registryLogin(`https://${registry.address}/v1/`, ".docker/config.json"),
      { ".docker/config.json": JSON.stringify({ credsStore: "absent", credHelpers: { [registry.address]: "test" } }) },
      { ".docker/config.json": JSON.stringify({ credsStore: "test" }) },
    ]) {
      const runner = createRunner(home, { PATH: helpers + path.delimiter + process.env.PATH });
      expect(await runner.run().chart(web(registry.address))).toMatchObject({ credentialed: true });
    }
  });

  test("gets no login from a helper that answers for any registry, unless the config names this one", async () => {
    const helpers = temporaryFolder();
    const helper = `#!/bin/sh\necho '{"Username":"${USER}","Secret":"${PASSWORD}"}'\n`;
    fs.writeFileSync(path.join(helpers, "docker-credential-any"), helper, { mode: 0o755 });
    const pull = (config: object) =>
      createRunner({ ".docker/config.json": JSON.stringify(config) }, { PATH: helpers })
        .run()
        .chart(web(registry.address));
    await expect(pull({ credsStore: "any" })).rejects.toMatchObject({ reason: "credentials" });
    expect(await pull({ credsStore: "any", auths: { [registry.address]: {} } })).toMatchObject({ credentialed: true });
  });

  test("is found beside an image in an index, as Helm finds it", async () => {
    await registry.pushArtifact("charts/web", "image", [tarball({ program: "" })]);
    await registry.pushIndex("charts/web", "0.5.0", ["1.0.0", "image"]);
    const { address } = await serve(open);
    const HOME = temporaryFolder();
    const args = ["show", "chart", `oci://${address}/charts/web`, "--version=0.5.0", "--plain-http"];
    const { stdout } = await promisify(execFile)("helm", args, { env: { PATH: process.env.PATH, HOME } });
    expect(stdout).toContain("version: 1.0.0");
    expect(await textOf(createRunner().run().chart(web(address, "0.5.0")), "Chart.yaml")).toContain("version: 1.0.0");
  });

  test("is found on any page of tags", async () => {
    const { address } = await serve((request, response) => {
      if (!request.url.includes("/tags/list")) return open(request, response);
      if (request.url.includes("last=")) return response.end('{"tags":["1.1.0_build.5"]}');
      response
        .writeHead(200, { link: '</v2/charts/web/tags/list?last=latest&n=2>; rel="next"' })
        .end('{"tags":["1.0.0","latest"]}');
    });
    expect(await createRunner().run().chart(web(address, "^1"))).toMatchObject({ revision: "1.1.0+build.5" });
  });

  test("is not taken if a layer does not match its digest", async () => {
    const { address } = await serve((request, response) =>
      request.url.includes("/blobs/") ? response.end("other") : open(request, response),
    );
    await expect(createRunner().run().chart(web(address))).rejects.toThrow("does not match sha256:");
  });
});

describe("a registry that wants tokens", () => {
  /** Anyone gets a token, but unless the registry is public only a login's token opens it. */
  async function tokenRegistry({ isPublic = false, realmHost = "127.0.0.1", blobs = open, scope = "" } = {}) {
    const realm = await serve(async (request, response) => {
      const query = new URLSearchParams(request.method === "POST" ? await text(request) : request.url.split("?")[1]);
      const isKnown = request.headers.authorization === BASIC || query.get("refresh_token") === "refresh";
      const isScoped = query.get("scope") === (scope || "repository:charts/web:pull");
      const opens = (isPublic || isKnown) && isScoped && query.get("service") === "test";
      response.end(JSON.stringify({ [isKnown ? "access_token" : "token"]: opens ? "good" : "useless" }));
    });
    const { address } = await serve((request, response) => {
      if (request.headers.authorization === "Bearer good")
        return (request.url.includes("/blobs/") ? blobs : open)(request, response);
      const challenge = `Bearer realm="http://${realmHost}:${realm.port}/token",service="test",scope="${scope}"`;
      response.writeHead(401, { "www-authenticate": challenge }).end();
    });
    return { address, logins: () => realm.requests.map(({ authorization }) => authorization).filter(Boolean) };
  }

  test("does not get the login for a public chart", async () => {
    const { address, logins } = await tokenRegistry({ isPublic: true });
    expect(await loggedIn(address).run().chart(web(address))).toMatchObject({ credentialed: false });
    expect(logins()).toEqual([]);
  });

  test("trades a password or an identity token for one", async () => {
    const { address } = await tokenRegistry();
    const identity = { ".docker/config.json": JSON.stringify({ auths: { [address]: { identitytoken: "refresh" } } }) };
    for (const runner of [loggedIn(address), createRunner(identity)]) {
      expect(await runner.run().chart(web(address))).toMatchObject({ credentialed: true });
    }
    await expect(createRunner().run().chart(web(address))).rejects.toMatchObject({ reason: "credentials" });
  });

  test("cannot have the login sent to a realm on another site", async () => {
    const { address, logins } = await tokenRegistry({ realmHost: "localhost" });
    await expect(loggedIn(address).run().chart(web(address))).rejects.toThrow("not part of its own site");
    expect(logins()).toEqual([]);
  });

  test.each([true, false])("over TLS, another site gets the login if the root names it: %s", async (isNamed) => {
    const { certFile, cert, key } = certificate();
    const options = { tls: { cert, key } };
    const realm = await serve(
      ({ headers }, response) =>
        response.end(JSON.stringify({ token: headers.authorization === BASIC ? "good" : "no" })),
      options,
    );
    const { address } = await serve((request, response) => {
      if (request.headers.authorization === "Bearer good") return open(request, response);
      const site = request.url === "/v2/" && !isNamed ? "127.0.0.1" : "localhost";
      response.writeHead(401, { "www-authenticate": `Bearer realm="https://${site}:${realm.port}/token"` }).end();
    }, options);
    const sources = createRunner(registryLogin(address), { SSL_CERT_FILE: certFile }).run();
    const outcome = await sources.chart({ ...web(address), plainHttp: false }).catch((error) => error);
    expect(outcome).toMatchObject(isNamed ? { credentialed: true } : { reason: "credentials" });
    expect(realm.requests.some(({ authorization }) => authorization)).toBe(isNamed);
  });

  test("keeps its token from the storage that it redirects to", async () => {
    const storage = await serve(open);
    const { address } = await tokenRegistry({ blobs: redirectTo(storage.url) });
    await loggedIn(address).run().chart(web(address));
    expect(storage.requests.map(({ authorization }) => authorization)).toEqual([undefined]);
  });

  test("is asked for the scope that it names, also behind a redirect", async () => {
    const { address } = await tokenRegistry({ isPublic: true, scope: "repository:upstream/web:pull" });
    const front = await serve(redirectTo(`http://${address}`));
    for (const each of [address, front.address]) {
      expect(await createRunner().run().chart(web(each))).toMatchObject({ revision: "1.0.0", credentialed: false });
    }
  });

  test("gets no login when we only came to it by a redirect", async () => {
    const { address, logins } = await tokenRegistry();
    const first = await serve(redirectTo(`http://${address}`));
    await expect(loggedIn(first.address).run().chart(web(first.address))).rejects.toMatchObject({
      reason: "credentials",
    });
    expect(logins()).toEqual([]);
  });
});

describe("an artifact", () => {
  const pull = (name: string, revision: string) =>
    loggedIn().run().artifact(`oci://${registry.address}/${name}`, revision, { plainHttp: true });

  test("is pulled by tag, range or digest, and its digest is the revision", async () => {
    const digest = await registry.pushArtifact("fleet", "1.4.0", [
      tarball({ "./apps/a.yaml": "a", link: { link: "apps" } }),
    ]);
    for (const revision of ["1.4.0", "1.x", ">=1.2", digest]) {
      const fetched = await pull("fleet", revision);
      expect([fetched.revision, await textOf(fetched, "link/a.yaml")]).toEqual([digest, "a"]);
    }
  });

  test("follows a tag that moves, and downloads each layer once", async () => {
    const [front, runner] = [await serve(open), createRunner()];
    const read = () =>
      textOf(runner.run().artifact(`oci://${front.address}/moving`, "latest", { plainHttp: true }), "a");
    for (const content of ["one", "two"]) {
      await registry.pushArtifact("moving", "latest", [tarball({ a: content })]);
      expect([await read(), await read()]).toEqual([content, content]);
    }
    expect(front.asked().filter((url) => url.includes("/blobs/"))).toHaveLength(2);
  });

  test("that is a chart has the chart's folder for its root", async () => {
    expect(await textOf(pull("charts/web", "1.0.0"), "Chart.yaml")).toContain("name: web");
  });

  test.each([
    ["only a single oci content layer, got 2", [tarball({ a: "" }), tarball({ b: "" })], undefined],
    ["not in the list of allowed media types", [tarball({ a: "" })], "application/vnd.cncf.flux.content.v1.tar+gzip"],
    ["holds link/a below a symlink", [tarball({ link: { link: ".." }, "link/a": "" })], undefined],
  ])("is refused: %s", async (message, layers, type) => {
    await registry.pushArtifact("odd", "latest", layers, type);
    await expect(pull("odd", "latest")).rejects.toThrow(message);
  });
});
