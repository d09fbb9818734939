import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { Registry, sha256 } from "../support/registry.js";
import { Sandbox } from "../support/sandbox.js";

async function start(env) {
  const box = new Sandbox();
  const registry = await Registry.start(box);
  // Real npm, with this server as its only source.
  Object.assign(box.env, { npm_config_registry: registry.url, npm_config_update_notifier: "false" }, env);
  box.env.PATH = `${box.out}/bin:${dirname(process.execPath)}:${box.env.PATH}`;
  const core = new Core(box);
  const list = async (refresh = true) => (await core.call("registry_list", { refresh })).agents;
  const install = (id) => list().then(() => core.call("registry_install", { id }));
  const chat = async (id) => (await core.newThread(`acp:${id}`)).say("hi");
  const onDisk = (id) => (existsSync(join(box.data, "agents", id)) ? readdirSync(join(box.data, "agents", id)) : []);
  return { box, registry, core, list, install, chat, onDisk };
}

test.each(["tar.gz", "tar.bz2", "zip", "bare"])("a %s download installs, runs and is removed", async (format) => {
  const { registry, core, list, install, chat, onDisk } = await start();
  const file =
    format === "bare" ? Buffer.from(registry.program) : registry.pack(format, { "bin/agent": registry.program });
  registry.offerBinary("a", file, { sha256: sha256(file).toUpperCase() });
  await install("a");
  expect(await list()).toMatchObject([{ id: "a", installedVersion: "1.0.0", hasUpdate: false, hasChecksum: true }]);
  expect(await chat("a")).toBe("You said: hi");

  const { form } = (await core.call("settings_read")).agents.find((entry) => entry.form.id === "a");
  await core.call("settings_save_agent", { agent: { ...form, title: "Mine" }, was: form });
  expect((await core.call("agents_list")).agents[0]).toMatchObject({ title: "Mine", source: "registry" });
  await core.call("registry_remove", { id: "a" });
  expect(onDisk("a")).toEqual([]);
  expect(await core.call("agents_list")).toMatchObject({ problems: [] });
  await expect(chat("a")).rejects.toThrow('There is no agent "a"');
});

test("a bad download leaves nothing half installed, and a bad update leaves the old release", async () => {
  const { box, registry, install, chat, onDisk } = await start();
  const good = registry.pack("tar.gz", { "bin/agent": registry.program });
  const cut = (response) => response.writeHead(200, { "content-length": 9999 }).write(good, () => response.destroy());
  const faults = [
    [cut, {}, "The download from 127.0.0.1 failed"],
    [good, { sha256: sha256("other") }, "does not match the registry's checksum"],
    [good.subarray(0, -6), {}, "The archive cannot be used"],
    [registry.pack("zip", { "bin/agent": registry.program }).subarray(0, 100), {}, "The archive cannot be used"],
    [Buffer.from("<html>Sign in</html>"), {}, "it is not a zip"],
    [undefined, {}, "404"],
    [good, { cmd: "./other" }, "it has no ./other"],
    [good, { cmd: "../../../../out/x" }, "is not a file in its archive"],
    [(response) => response.writeHead(200, { "content-length": 2 ** 31 }).write("x"), {}, "limit of 1024 MiB"],
  ];
  for (const [file, target, message] of faults) {
    registry.offerBinary("a", file, target);
    await expect(install("a")).rejects.toThrow(message);
    expect(onDisk("a")).toEqual([]);
  }
  expect(readdirSync(box.out)).not.toContain("x");

  registry.offerBinary("a", good);
  await install("a");
  const before = onDisk("a");
  registry.offerBinary("a", cut, {}, { version: "1.1.0" });
  await expect(install("a")).rejects.toThrow("Agent a 1.1.0 was not installed");
  expect(onDisk("a")).toEqual(before);
  expect(await chat("a")).toBe("You said: hi");
});

test("an archive can neither write nor point outside its own folder", async () => {
  const { box, registry, install, onDisk } = await start();
  box.write("file", "from the archive").write("../out/mine", "mine", { mode: 0o600 });
  symlinkSync(box.out, box.path("link"));
  const tar = (rename, ...paths) =>
    execFileSync("tar", ["-czPf", "-", `--transform=s,^file,${rename},`, ...paths], { cwd: box.ws });
  for (const archive of [
    tar("../../../../../out/mine", "file"),
    tar("link/mine", "link", "file"),
    tar("other", "link"),
  ]) {
    registry.offerBinary("a", archive, { cmd: "link/mine" });
    await expect(install("a")).rejects.toThrow("The archive cannot be used");
    expect([onDisk("a"), box.read("../out/mine"), statSync(box.path("../out/mine")).mode & 0o777]).toEqual([
      [],
      "mine",
      0o600,
    ]);
  }
});

test("updates are offered for newer versions only, and old releases do not pile up", async () => {
  const { registry, list, install, chat, onDisk } = await start();
  const offer = (version) => registry.offerBinary("a", Buffer.from(registry.program), {}, { version });
  for (const version of ["1.2.0", "1.9.0", "1.10.0"]) {
    offer(version);
    expect((await list())[0].hasUpdate).toBe(version !== "1.2.0");
    await install("a");
  }
  expect(onDisk("a")).toHaveLength(3); // The manifest, this release and the one before.
  offer("1.9.0");
  expect(await list()).toMatchObject([{ installedVersion: "1.10.0", hasUpdate: false }]);
  expect(await chat("a")).toBe("You said: hi");
});

test("a download shows its progress, and neither a cancel nor a kill leaves it installed", async () => {
  const { box, registry, core, install, onDisk } = await start();
  registry.offerBinary("a", (response) => response.writeHead(200, { "content-length": 100 }).write("#!/bin/sh\n"));
  const halfWay = () =>
    expect.poll(() => core.call("registry_progress")).toEqual({ a: { step: "Downloading", done: 10, total: 100 } });
  const cancelled = expect(install("a")).rejects.toThrow("Cancelled.");
  await halfWay();
  await expect(install("a")).rejects.toThrow("is being installed");
  await core.call("registry_cancel", { id: "a" });
  await cancelled;
  expect([onDisk("a"), await core.call("registry_progress")]).toEqual([[], {}]);

  void install("a");
  await halfWay();
  await core.kill();
  expect(await new Core(box).call("registry_list", { refresh: false })).toMatchObject({
    agents: [{ installedVersion: null }],
  });
  expect(onDisk("a")).toEqual([]);
});

test("the index is read leniently, and is still there offline", async () => {
  const { registry, core, list } = await start();
  registry.offer("good", { binary: { "plan9-mips": { archive: "x", cmd: "x" } } }, { future: {}, authors: ["A"] });
  registry.offer("../up", { npx: { package: "x" } });
  registry.agents.push(7, { id: "partial" });
  const expected = [{ id: "good", authors: ["A"], method: null, obstacle: "It has no release for this system." }];
  expect(await list()).toMatchObject(expected);

  registry.files.set("/registry.json", Buffer.from("<html>"));
  const refresh = () => core.call("registry_list", { refresh: true });
  expect(await refresh()).toMatchObject({ agents: expected, problem: expect.stringContaining("no list of agents") });
  registry.stop();
  expect(await refresh()).toMatchObject({ agents: expected, problem: expect.stringContaining("refused") });
  await expect(core.call("registry_set_url", { url: "registry.json" })).rejects.toThrow("must start with https://");
  await expect(core.call("registry_remove", { id: ".." })).rejects.toThrow("is not the id");
});

test("an npx package is installed by npm once, and then starts offline", async () => {
  const { registry, install, chat, onDisk } = await start();
  const manifest = { name: "@test/agent", version: "1.0.0", bin: { "test-acp": "run.sh" } };
  const files = { "package/package.json": JSON.stringify(manifest), "package/run.sh": registry.program };
  const versions = { "1.0.0": { ...manifest, dist: { tarball: `${registry.url}/agent.tgz` } } };
  registry.files.set("/agent.tgz", registry.pack("tar.gz", files));
  registry.files.set("/@test/agent", Buffer.from(JSON.stringify({ name: manifest.name, versions })));

  registry.offer("a", { npx: { package: "@test/agent@2.0.0" } });
  await expect(install("a")).rejects.toThrow(/npm failed\.\n.*No matching version/s);
  expect(onDisk("a")).toEqual([]);
  registry.offer("a", { npx: { package: "@test/agent@1.0.0", ...registry.launch } });
  await install("a");
  registry.stop();
  expect(await chat("a")).toBe("You said: hi");
});

test("the install scripts of a package and of its dependencies run, whatever npm allows by default", async () => {
  const { box, registry, install } = await start({ npm_config_strict_allow_scripts: "true" });
  for (const [name, more] of [["helper"], ["agent", { bin: "run.sh", dependencies: { helper: "1.0.0" } }]]) {
    const manifest = { name, version: "1.0.0", scripts: { postinstall: `touch ${box.out}/${name}` }, ...more };
    const files = { "package/package.json": JSON.stringify(manifest), "package/run.sh": registry.program };
    const release = {
      ...manifest,
      hasInstallScript: true,
      dist: { tarball: `${registry.url}/${name}/-/${name}-1.0.0.tgz` },
    };
    registry.files.set(`/${name}/-/${name}-1.0.0.tgz`, registry.pack("tar.gz", files));
    registry.files.set(`/${name}`, Buffer.from(JSON.stringify({ name, versions: { "1.0.0": release } })));
  }
  registry.offer("a", { npx: { package: "agent@1.0.0" } });
  await install("a");
  expect([box.read("../out/agent"), box.read("../out/helper")]).toEqual(["", ""]);
});

test("an agent is not installed under the id of one of the user's own, or of the demo", async () => {
  const { box, registry, list, install, onDisk } = await start();
  const settings = { registryUrl: `${registry.url}/registry.json`, agents: [{ id: "a", title: "Mine", command: "x" }] };
  box.write(join(box.data, "settings.json"), JSON.stringify(settings)).write("../out/bin/gemini", "", { mode: 0o755 });
  for (const id of ["a", "demo", "gemini"]) registry.offerBinary(id, Buffer.from(registry.program));
  expect(Object.fromEntries((await list()).map((agent) => [agent.id, agent]))).toMatchObject({
    a: { method: null, obstacle: expect.stringContaining("Your agent Mine has its id") },
    demo: { method: null, obstacle: expect.stringContaining("demo agent") },
    gemini: { method: "binary", replaces: "Gemini CLI" },
  });
  await expect(install("a")).rejects.toThrow("Your agent Mine has its id");
  expect(onDisk("a")).toEqual([]);
});

test("a uvx package is installed by uv, which a cancel ends", async () => {
  const { box, registry, core, list, install, chat, onDisk } = await start();
  registry.offer("a", { uvx: { package: "test-agent==1.0.0", ...registry.launch } });
  const uv = (script) => box.write(join(box.out, "bin/uv"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

  uv(`touch "${box.out}/started"; sleep 600`);
  const cancelled = expect(install("a")).rejects.toThrow("Cancelled.");
  await expect.poll(() => box.read("../out/started")).toBe("");
  await core.call("registry_cancel", { id: "a" });
  await cancelled;
  expect([onDisk("a"), box.processes().filter(({ command }) => command.includes("sleep"))]).toEqual([[], []]);

  box.write("../out/program", registry.program);
  uv(`[ "$*" = "tool install -- test-agent==1.0.0" ] && install -D "${box.out}/program" "$UV_TOOL_BIN_DIR/test-agent"`);
  await install("a");
  expect(await list()).toMatchObject([{ method: "uvx", installedVersion: "1.0.0" }]);
  expect(await chat("a")).toBe("You said: hi");
});
