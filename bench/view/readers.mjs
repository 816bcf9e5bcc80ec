// Each tool's way of showing a page to a model, with its defaults and a Chromium of its own.
import { createInterface } from 'node:readline';
import { awaitLine, chromium, inRepository, legworkProgram, peer, playwrightMCP, start, viewport } from '../tools.mjs';
import { bracketedIn, targetsIn } from './score.mjs';

/** @typedef {{ text: string, targets: () => string[] }} View The targets are the texts of what has a ref. */
/** @typedef {{ open: (url: string) => Promise<unknown>, views: Record<string, () => Promise<View>> }} Reader */

/** @type {(text: string, ref: RegExp) => View} */
const outline = (text, ref) => ({ text, targets: () => targetsIn(text, ref) });

/** @returns {Promise<Reader>} */
async function legwork() {
  const token = crypto.randomUUID();
  const server = start(legworkProgram, ['serve', '--addr', '127.0.0.1:0'], { LEGWORK_TOKEN: token, LEGWORK_BROWSER_URL: await chromium() });
  const address = await awaitLine(server.stderr, /http:\/\/127\.0\.0\.1:\d+/);
  /** @type {(command: string, ...args: string[]) => Promise<string>} */
  const send = async (command, ...args) => {
    const reply = await fetch(`${address}/command`, { method: 'POST', headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify({ command, args }) });
    if (!reply.ok) throw new Error(await reply.text());
    return reply.text();
  };
  /** @param {string[]} flags */
  const observe = async (...flags) => {
    /** @type {{ text: string }} */
    const { text } = JSON.parse(await send('observe', '--json', ...flags));
    return { text, targets: () => bracketedIn(text) };
  };
  return { open: (url) => send('goto', url), views: { 'Legwork, step view': observe, 'Legwork, full view': () => observe('--full') } };
}

/** @returns {Promise<Reader>} */
async function playwright() {
  const { call } = await playwrightMCP();
  await call('browser_resize', viewport);
  return {
    open: (url) => call('browser_navigate', { url }),
    views: { 'Playwright MCP': async () => outline(await call('browser_snapshot', {}), /\[ref=\w+\]/) },
  };
}

/** @returns {Promise<Reader>} */
async function browserUse() {
  const child = start(inRepository('.tools/bench/browser-use/bin/python'), ['-m', 'bench.view.peer', await chromium()], { PYTHONPATH: inRepository('') });
  child.stderr.pipe(process.stderr);
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  /** @param {string} request @returns {Promise<string>} */
  const ask = async (request) => {
    child.stdin.write(`${request}\n`);
    const { done, value } = await replies.next();
    const { text, error } = done ? { text: '', error: 'browser-use has stopped' } : JSON.parse(value);
    if (error) throw new Error(error);
    return text;
  };
  return { open: ask, views: { 'browser-use': async () => outline(await ask('view'), /\[\d+\](?=<)/) } };
}

/** @returns {Promise<Reader>} */
async function stagehand() {
  /** @type {import('../peers.js').Stagehand} */
  const { localBrowser, Stagehand } = await import(peer('@browserbasehq/stagehand/dist/index.mjs'));
  // It runs as an extension, which its own launcher allows with these flags. It sends traces only if given an endpoint.
  const browser = await localBrowser.connect({ cdpUrl: await chromium('--enable-unsafe-extension-debugging', '--remote-allow-origins=*') });
  await Stagehand.create({ browser, logging: { level: 'off' } });
  const [page] = await browser.context.pages();
  await page.setViewportSize(viewport.width, viewport.height);
  return { open: (url) => page.goto(url), views: { Stagehand: async () => outline((await page.snapshot()).formattedTree, /\[\d+-\d+\]/) } };
}

export const readers = [legwork, playwright, browserUse, stagehand];
