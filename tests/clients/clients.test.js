// The three front ends, each with a real client, on one story. scripts/test runs it.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const path = require("node:path");
const { after, test } = require("node:test");
const { chromium } = require("playwright-core");

const home = fs.mkdtempSync(path.join(os.tmpdir(), "storyworld-"));
const book = path.join(home, "the bôok");
const env = { ...process.env, XDG_DATA_HOME: home };
const SLIP = "Noor rubbed her brown eyes.";
fs.mkdirSync(book);
fs.writeFileSync(path.join(book, "storyworld.toml"), "version = 1\n");
fs.writeFileSync(path.join(book, "1.md"), "Noor had green eyes.\n\nOld Tobias died in March.\n");
fs.writeFileSync(path.join(book, "2.md"), "Noor went down to the harbour.\n");
after(() => fs.rmSync(home, { recursive: true }));

const run = (program, args, more) => spawnSync(program, args, { cwd: book, env, encoding: "utf8", ...more });
const checked = () => JSON.parse(run("storyworld", ["check", ".", "--format", "json"]).stdout);

function inNeovim(more) {
  const files = ["-u", path.resolve("editors/neovim.lua"), "-i", "NONE", "-n", "-S", path.join(__dirname, "neovim.lua")];
  const seen = JSON.parse(run("nvim", ["--headless", ...files], { env: { ...env, ...more } }).stdout);
  assert.equal(seen.problem, undefined);
  return seen;
}

test("Neovim flags an unsaved slip, and once dismissed it stays so", () => {
  const seen = inNeovim({ SLIP: `The café 🌧 was shut. ${SLIP}` });
  assert.deepEqual([seen.at_first, seen.flagged, seen.after_dismissal], [0, SLIP, 0]);
  assert.match(seen.hover, /eyes: green/);
  assert.deepEqual(seen.definition, seen.related);
  assert.match(seen.related.uri, /1\.md$/);
  assert.equal(inNeovim({}).at_first, 0);
  assert.deepEqual([checked().findings, checked().dismissed], [[], 1]);
});

test("a malformed message gets an error, and both servers go on", () => {
  const hello = '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}';
  const framed = (text) => `Content-Length: ${text.length}\r\n\r\n${text}`;
  for (const [command, input] of [
    ["lsp", `${framed("{oops")}Content-Length: 99999999999\r\n\r\n${framed(hello)}`],
    ["mcp", `{oops\n[]\n${hello}\n`],
  ]) {
    assert.match(run("storyworld", [command], { input }).stdout, /-32700[^]*serverInfo/);
  }
});

test("the MCP SDK gets all four tools, and nothing from outside the folder", async (context) => {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: "storyworld", args: ["mcp", book], env }));
  context.after(() => client.close());
  const call = (name, given) => client.callTool({ name, arguments: given }, undefined, { timeout: 60000 });
  const result = async (name, given) => (await call(name, given)).structuredContent;
  assert.equal((await client.listTools()).tools.length, 4);
  assert.equal((await result("check", {})).dismissed, 1);
  assert.equal((await result("ask", { question: "What colour are Noor's eyes?", at: "1" })).answer, "green");
  assert.equal((await result("world", {})).characters[0].name, "Noor");
  const { findings } = await result("would_contradict", { paragraph: "Tobias mended the gate and waved." });
  assert.deepEqual(findings.map((finding) => finding.check), ["acts-after-death"]);

  const secret = path.join(home, "secret.txt");
  fs.writeFileSync(secret, "This is not the book.");
  fs.symlinkSync(secret, path.join(book, "3.txt"));
  for (const given of [{ path: secret }, { path: "../secret.txt" }, { path: "3.txt" }, {}, { path: "1.md", premise: secret }]) {
    assert.match((await call("check", given)).content[0].text, /outside the folder/);
  }
  fs.rmSync(path.join(book, "3.txt"));
});

test("during an MCP call a ping is answered, and a cancelled call is not", () => {
  const call = { name: "would_contradict", arguments: { paragraph: "Noor swept the yard and fed the hens." } };
  const messages = [
    { id: 1, method: "tools/call", params: call },
    { id: 2, method: "tools/list" },
    { id: 3, method: "ping" },
    { method: "notifications/cancelled", params: { requestId: 1 } },
  ];
  const input = messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");
  const replies = run("storyworld", ["mcp", book], { input }).stdout.trim().split("\n");
  assert.deepEqual(replies.map((reply) => JSON.parse(reply).id), [3, 2]);
});

test("the writer's loop runs in Chromium, and only that page is answered", async (context) => {
  const server = spawn("storyworld", ["open", book, "--no-browser"], { env, stdio: ["ignore", "pipe", "ignore"] });
  context.after(() => server.kill());
  const address = String((await once(server.stdout, "data"))[0]).trim();
  const executablePath = run("which", ["chromium"]).stdout.trim();
  const browser = await chromium.launch({ executablePath, chromiumSandbox: process.getuid() !== 0 });
  context.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(60000);
  await page.goto(address);
  await page.getByText("1 dismissed.").waitFor();

  fs.appendFileSync(path.join(book, "2.md"), "\nTobias mended the gate and waved.\n");
  await page.getByRole("button", { name: "Dismiss" }).click();
  await page.getByText("2 dismissed.").waitFor();
  assert.equal(checked().dismissed, 2);

  const pick = (name, text) => page.setInputFiles("#file", { name, mimeType: "text/plain", buffer: Buffer.from(text) });
  await pick("broken.docx", "no archive");
  await page.getByText("broken.docx is damaged").waitFor();
  await pick("tale.txt", "Marta had grey eyes.\n\nIt rained <b>hard</b>.\n\nNell rubbed her brown eyes.");
  await page.getByRole("heading", { name: "tale" }).waitFor();
  const visit = async (...links) => {
    for (const name of links) await page.getByRole("link", { name, exact: true }).click();
  };
  await visit("Characters", "Nell");
  await page.locator("section:target [name=with]").fill("Marta");
  await page.getByRole("button", { name: "Merge" }).click();
  await page.locator(".cast").getByRole("link", { name: "Nell" }).waitFor({ state: "detached" });
  await page.getByText("1 possible slip").waitFor();
  await visit("Findings");
  await page.getByText("Word comments").click();
  await page.locator("textarea").first().fill("Grey or brown?");
  const downloading = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download with comments" }).click();
  const comments = "import sys, zipfile; print(zipfile.ZipFile(sys.argv[1]).read('word/comments.xml').decode())";
  assert.match(run("python3", ["-c", comments, await (await downloading).path()]).stdout, /Grey or brown\?/);
  await visit("Characters", "Marta");
  await page.locator("section:target [value=brown]").fill("grey");
  await page.keyboard.press("Enter");
  await page.getByText("Nothing found").waitFor();
  assert.equal(await page.locator("section:target h2").textContent(), "Marta");

  const status = async (url, options, body) => (await once(http.request(url, options).end(body), "response"))[0].resume().statusCode;
  const post = { method: "POST" };
  const statuses = [
    status(new URL("/", address), {}),
    status(new URL("/guess/status", address), {}),
    status(address, { headers: { host: "other.test" } }),
    status(`${address}do`, { ...post, headers: { origin: "http://other.test" } }, "{}"),
    status(`${address}do`, post, "{oops"),
    status(`${address}upload?..%2Fup.txt`, post, "It rained."),
    status(address, {}),
  ];
  assert.deepEqual(await Promise.all(statuses), [403, 403, 403, 403, 400, 400, 200]);
});
