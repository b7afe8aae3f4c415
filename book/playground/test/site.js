// Serves the built site on loopback, and opens it in Chromium: the program that CHROMIUM names, or else the headless shell.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const SITE = fileURLToPath(new URL("../../site", import.meta.url));
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

export async function serve() {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    const body = await readFile(join(SITE, pathname)).catch(() => null);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(pathname)] ?? "application/octet-stream" });
    response.end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;

  const browser = await chromium.launch({
    executablePath: execFileSync("which", [process.env.CHROMIUM ?? "chromium-headless-shell"], {
      encoding: "utf8",
    }).trim(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });

  /** Runs `use` on a new visitor's page, which must not throw or ask for anything from elsewhere. */
  async function visit(fragment, use, options = {}) {
    const context = await browser.newContext({ viewport: { width: 1366, height: 800 }, ...options });
    const page = await context.newPage();
    const faults = [];
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => faults.push(error));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().includes(origin) || faults.push(request.url()));
    await page.goto(`${origin}/playground/index.html#${fragment}`);
    await settled(page);
    await use(page);
    await context.close();
    assert.deepEqual(faults, []);
  }

  return { visit, close: () => browser.close().finally(() => server.close()) };
}

export const settled = (page) => page.waitForSelector('main[aria-busy="false"]');

export async function type(page, text) {
  await page.focus(".cm-content");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
  await page.waitForFunction(() => document.querySelector("#example").value === "");
  await settled(page);
}
