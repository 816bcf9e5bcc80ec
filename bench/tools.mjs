// What the Node benchmarks share. Whatever is started here ends with the process.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { getEncoding } from 'js-tiktoken';

/** @param {string} path */
export const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const legworkProgram = process.env.LEGWORK ?? inRepository('bin/legwork');
export const viewport = { width: 1280, height: 800 };

/** Where run.sh puts a peer. @param {string} path */
export const peer = (path) => inRepository(`.tools/bench/peers/node_modules/${path}`);

/** @type {import('js-tiktoken').Tiktoken | undefined} */
let encoding;
/** @param {string} text */
export const tokens = (text) => (encoding ??= getEncoding('o200k_base')).encode(text, [], []).length;

/** @param {number[]} values */
export const sum = (values) => values.reduce((a, b) => a + b, 0);

/** @param {(string | number)[][]} rows The first is the header. */
export function printTable([header, ...rows]) {
  /** @param {(string | number)[]} cells */
  const line = (cells) => `| ${cells.map((cell) => cell.toLocaleString('en', { maximumFractionDigits: 0 })).join(' | ')} |`;
  console.log([line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line), ''].join('\n'));
}

/** @type {(() => void)[]} */
const cleanUps = [];
process.on('exit', () => cleanUps.toReversed().forEach((cleanUp) => cleanUp()));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'legwork-bench-'));
  cleanUps.push(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/**
 * Starts a program in an empty home, with none of the caller's settings or keys.
 * @param {string} program @param {string[]} args @param {Record<string, string>} [env]
 */
export function start(program, args, env) {
  const home = scratch();
  const child = spawn(program, args, { cwd: home, env: { PATH: process.env.PATH, HOME: home, ...env }, detached: true });
  // Its whole group, as the program may be a script that starts another.
  cleanUps.push(() => child.pid && child.exitCode === null && child.signalCode === null && process.kill(-child.pid, 'SIGKILL'));
  return child;
}

/**
 * Returns the first match of a pattern in a program's log.
 * @param {import('node:stream').Readable} log @param {RegExp} pattern
 */
export async function awaitLine(log, pattern) {
  let said = '';
  for await (const line of createInterface({ input: log })) {
    const match = pattern.exec(line);
    if (match) {
      setImmediate(() => log.resume());
      return match[0];
    }
    said += `${line}\n`;
  }
  throw new Error(`a program ended before it printed ${pattern}:\n${said}`);
}

/** Starts a Chromium that reaches only loopback, and returns its address. @param {string[]} flags */
export function chromium(...flags) {
  const { stderr } = start(process.env.CHROMIUM ?? 'chromium', [
    '--headless', '--remote-debugging-port=0', '--user-data-dir=profile', `--window-size=${viewport.width},${viewport.height}`,
    '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI',
    '--disable-background-networking', '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), ...flags, 'about:blank',
  ]);
  return awaitLine(stderr, /ws:\/\/\S+/);
}

/** Starts an MCP server. Its `call` returns the text of a tool's reply. @param {string} command @param {string[]} args */
export async function mcp(command, ...args) {
  const home = scratch();
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ command, args, cwd: home, env: { HOME: home } }));
  /** @type {(name: string, input: Record<string, unknown>) => Promise<string>} */
  const call = async (name, input) => {
    const result = await client.callTool({ name, arguments: input });
    const text = result.content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
    if (result.isError) throw new Error(`${name} failed: ${text}`);
    return text;
  };
  return { client, call };
}

export const playwrightMCP = async () =>
  mcp(process.execPath, peer('@playwright/mcp/cli.js'), '--cdp-endpoint', await chromium());

/** Opens a tab in Playwright. @param {string} endpoint */
export async function playwrightTab(endpoint) {
  /** @type {import('./peers.js').Playwright} */
  const playwright = await import(peer('playwright-core/index.mjs'));
  const browser = await playwright.chromium.connectOverCDP(endpoint);
  return browser.newPage({ viewport });
}
