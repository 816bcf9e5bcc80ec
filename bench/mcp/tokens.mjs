// Counts what a model reads of Legwork's MCP server and of Playwright's, on the same five flows.
// Usage: node bench/mcp/tokens.mjs LEGWORK CHROMIUM
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { getEncoding } from 'js-tiktoken';
import { serveShop } from './site.mjs';

const playwrightPackage = '@playwright/mcp@0.0.86';
const target = 0.25;
const encoding = getEncoding('o200k_base');

/** @typedef {[label: string, role: 'textbox' | 'combobox' | 'checkbox', value: string]} Field */
/** @typedef {{ open?: string, fill?: Field[], click?: string, find?: string, see: string }} Step A step fails unless the server then shows what it must see. */
/** @typedef {(tool: string, args: Record<string, unknown>) => Promise<string>} Call */
/** @typedef {(call: Call, step: Step, page: string) => Promise<string>} Driver Takes a step from what it last read, and returns what it reads then. */

/** @type {Record<string, Step[]>} */
const flows = {
  'Sign in': [
    { open: '/login', see: 'Password' },
    { fill: [['Email', 'textbox', 'ada@example.com'], ['Password', 'textbox', 'opensesame']], click: 'Sign in', see: 'Hello, ada@example.com' },
  ],
  'Search, and open a result': [
    { open: '/', see: 'Search the shop' },
    { fill: [['Search the shop', 'textbox', 'kettle']], click: 'Go', see: 'Copper kettle' },
    { click: 'Copper kettle', see: 'Price: 25.90 euros' },
  ],
  'Fill in a checkout': [
    { open: '/checkout', see: 'Postcode' },
    {
      fill: [
        ['Full name', 'textbox', 'Ada Byron'], ['Street', 'textbox', '1 Mill Lane'], ['Postcode', 'textbox', '1010'], ['City', 'textbox', 'Ghent'],
        ['Country', 'combobox', 'Belgium'], ['Gift wrap', 'checkbox', 'true'],
      ],
      click: 'Place order', see: 'Ada Byron, 1 Mill Lane, 1010, Ghent, Belgium, on',
    },
  ],
  'Page through a table': [{ open: '/orders', see: 'No. 1012' }, { click: 'Next page', see: 'No. 1024' }, { click: 'Next page', see: 'No. 1036' }],
  'Find a fact on a long page': [{ open: '/manual', find: 'fuse', see: '13 amps' }],
};

/** @type {(pattern: string, page: string) => string} */
function refIn(pattern, page) {
  const match = new RegExp(pattern).exec(page);
  if (!match) throw new Error(`${pattern} is not in:\n${page}`);
  return match[1];
}

/** @type {Driver} */
function legwork(call, { open, fill = [], click, find }, page) {
  if (open) return call('browse', { url: open, find });
  /** @param {string} name */
  const ref = (name) => Number(refIn(`\\[(\\d+) (?:\\w+: )?${name}\\b`, page));
  const verbs = { textbox: 'fill', combobox: 'select', checkbox: 'check' };
  const actions = fill.map(([label, role, text]) => ({ do: verbs[role], ref: ref(label), text }));
  return call('act', { actions: [...actions, { do: 'click', ref: ref(click ?? '') }] });
}

/** @type {Driver} */
async function playwright(call, { open, fill, click, find, see }, page) {
  /** @param {string} name */
  const ref = (name) => refIn(`(?:textbox|combobox|checkbox|button|link) "${name}".*?\\[ref=(\\w+)\\]`, page);
  if (fill) await call('browser_fill_form', { fields: fill.map(([name, type, value]) => ({ name, type, value, target: ref(name) })) });
  const reply = await (click ? call('browser_click', { target: ref(click) }) : call('browser_navigate', { url: open }));
  if (find) return call('browser_find', { text: find });
  // Its actions save the snapshot to a file, so the page is asked for only where the flow has to read it.
  return reply.includes(see) ? reply : call('browser_snapshot', {});
}

/** @type {(driver: Driver, transport: StdioClientTransport, site: string) => Promise<{ tools: number, replies: number[] }>} */
async function measure(driver, transport, site) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(transport, { timeout: 300_000 });
  try {
    const definitions = (await client.listTools()).tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    const replies = [];
    for (const steps of Object.values(flows)) {
      let [tokens, page] = [0, ''];
      /** @type {Call} */
      const call = async (name, args) => {
        const result = await client.callTool({ name, arguments: args });
        const text = result.content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
        if (result.isError) throw new Error(`${name} failed: ${text}`);
        tokens += encoding.encode(text).length;
        return text;
      };
      for (const step of steps) {
        page = await driver(call, { ...step, open: step.open && site + step.open }, page);
        if (!page.includes(step.see)) throw new Error(`${driver.name} does not show "${step.see}":\n${page}`);
      }
      replies.push(tokens);
    }
    return { tools: encoding.encode(JSON.stringify(definitions) + (client.getInstructions() ?? '')).length, replies };
  } finally {
    await client.close();
  }
}

/** @param {import('node:stream').Readable} log */
async function endpointIn(log) {
  for await (const line of createInterface({ input: log })) {
    if (line.startsWith('DevTools listening on ')) return line.slice(line.indexOf('ws://'));
  }
  throw new Error('Chromium did not start');
}

const [binary, program] = process.argv.slice(2);
if (!program) throw new Error('Usage: node bench/mcp/tokens.mjs LEGWORK CHROMIUM');
const folder = mkdtempSync(join(tmpdir(), 'legwork-mcp-'));
const shop = serveShop();
await once(shop, 'listening');
const site = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (shop.address()).port}`;
const chromium = spawn(program, [
  '--headless', '--remote-debugging-port=0', `--user-data-dir=${join(folder, 'profile')}`, '--window-size=1280,800', '--disable-background-networking',
  '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
], { stdio: ['ignore', 'ignore', 'pipe'], detached: true });
const quit = () => process.kill(-Number(chromium.pid)); // Its whole group, as the program may be a script that starts the browser.
process.once('SIGINT', () => quit() && process.exit(130));
try {
  const endpoint = await endpointIn(chromium.stderr);
  chromium.stderr.resume();
  const ours = await measure(legwork, new StdioClientTransport({ command: resolve(binary), args: ['mcp', '--home', folder, '--browser-url', endpoint] }), site);
  const npmSettings = Object.fromEntries(Object.entries(process.env).flatMap(([name, value]) => (value && /^npm_/i.test(name) ? [[name, value]] : [])));
  const theirs = await measure(playwright, new StdioClientTransport({
    command: 'npx', args: ['--yes', playwrightPackage, '--cdp-endpoint', endpoint], cwd: folder, env: npmSettings,
  }), site);

  /** @type {(name: string, a: number, b: number) => number} */
  const row = (name, a, b) => {
    console.log(`| ${name} | ${a} | ${b} | ${Math.round((100 * a) / b)}% |`);
    return a / b;
  };
  /** @param {number[]} counts */
  const sum = (counts) => counts.reduce((a, b) => a + b);
  const names = Object.keys(flows);
  console.log('| Tokens | Legwork | Playwright MCP | Share |\n|---|---|---|---|');
  row('Tool definitions', ours.tools, theirs.tools);
  names.forEach((name, i) => row(name, ours.replies[i], theirs.replies[i]));
  const share = row('Total', ours.tools + sum(ours.replies), theirs.tools + sum(theirs.replies));
  process.exitCode = share <= target ? 0 : 1;
} finally {
  shop.close();
  quit();
  await once(chromium, 'close');
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
