// Redesigns a page at random, and leaves its meaning alone.

/** @param {number} seed */
function redesign(seed) {
  const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  /** @template T @param {T[]} items */
  const pick = (items) => items[Math.floor(random() * items.length)];
  const elements = [...document.body.querySelectorAll('*')].filter((el) => el instanceof HTMLElement && !el.closest('script, style, select, textarea, template'));

  // Gitea's scripts look these up at each click, so a real redesign would rename them there too.
  const behaviour = /^(form-fetch-action|link-action|ui|dropdown|menu|item|active|visible|hidden|transition|disabled|tw-hidden|is-loading)$/;
  /** @type {Map<string, string>} */
  const names = new Map();
  /** @param {string} name */
  const rename = (name) => {
    if (!names.has(name)) names.set(name, behaviour.test(name) ? name : `x${Math.floor(random() * 2 ** 32).toString(36)}`);
    return names.get(name) ?? name;
  };
  for (const el of document.querySelectorAll('*')) {
    for (const key of ['class', 'id', 'for', 'form', 'list', 'aria-labelledby', 'aria-describedby', 'aria-controls']) {
      const value = el.getAttribute(key);
      if (value) el.setAttribute(key, value.replace(/\S+/g, rename));
    }
  }
  /** @param {CSSRuleList} rules */
  const restyle = (rules) => {
    for (const rule of rules) {
      if (rule instanceof CSSStyleRule) {
        rule.selectorText = rule.selectorText.replace(/([.#])([a-z_][\w-]*)/gi, (_, mark, name) => mark + rename(name))
          .replace(/\[class\*="([^"]+)"\]/g, (_, words) => words.split(' ').map((/** @type {string} */ word) => `.${rename(word)}`).join(''));
      }
      if (rule instanceof CSSGroupingRule) restyle(rule.cssRules);
    }
  };
  for (const sheet of document.styleSheets) restyle(sheet.cssRules);

  // The order of words, of a row's cells and of what follows a heading is meaning.
  for (const el of elements) {
    const prose = [...el.childNodes].some((node) => node instanceof Text && node.data.trim());
    if (prose || el.matches('tr, table, thead, dl, p, label, a, button, h1, h2, h3, h4') || el.querySelector(':scope > :is(h1, h2, h3, h4, br)') || random() > 0.4) continue;
    const movable = [...el.children].filter((child) => !child.matches('script, legend') && !(child.matches('tr') && child.querySelector('th')));
    while (movable.length) el.append(...movable.splice(Math.floor(random() * movable.length), 1));
  }
  for (const el of elements) {
    const { display } = getComputedStyle(el);
    if (random() > 0.2 || el.matches('li, dt, dd, legend, caption') || display.startsWith('table-') || el.closest('.dropdown')) continue;
    const wrapper = document.createElement(display.startsWith('inline') ? 'span' : 'div');
    el.replaceWith(wrapper);
    wrapper.append(el);
  }
  const banners = [
    '<h2>Spring sale</h2><p>20% off until 30 June. <a href="/sale">Learn more</a></p>',
    '<h3>Newsletter</h3><form action="/decoy" method="post"><label>Email <input name="subscriber"></label> <button>Subscribe</button></form>',
    '<p role="status">We have a new look.</p><button type="button">Close</button>',
    '<h3>Your preferences</h3><form action="/decoy" method="post"><label>Nickname <input name="nick"></label> <button>Save</button></form>',
  ];
  const boxes = elements.filter((el) => el.matches('div') && el.clientWidth > 600 && !el.closest('form, nav, a, li'));
  for (const place of [document.body, pick(boxes) ?? document.body]) {
    place.insertAdjacentHTML('afterbegin', `<div style="padding:8px;background:#fe9;color:#000">${pick(banners)}</div>`);
  }
}

addEventListener('load', () => redesign(Number(document.querySelector('[data-seed]')?.getAttribute('data-seed'))));
