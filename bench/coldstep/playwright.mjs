// For each address on stdin, prints how long a click, the least settling and a snapshot take.
import { createInterface } from 'node:readline';
import { chromium, playwrightTab } from '../tools.mjs';

const page = await playwrightTab(await chromium());
let loaded = '';
for await (const address of createInterface({ input: process.stdin })) {
  try {
    if (address !== loaded) await page.goto((loaded = address));
    const began = performance.now();
    await page.locator('dialog > button').last().click();
    await page.waitForLoadState();
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    await page.ariaSnapshot({ mode: 'ai' });
    console.log(performance.now() - began);
  } catch (error) {
    console.log(String(error).split('\n')[0]);
  }
}
process.exit();
