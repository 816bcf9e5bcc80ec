/** @typedef {{ texts: string[], controls: string[][] }} Seen Each control is the names that it might go by. */

/**
 * Runs in the page, and lists what a person sees on the first screen and on the whole page. It is the
 * yardstick for every reader, so it shares no code with Legwork's walker. It does not enter frames.
 * @returns {{ screen: Seen, page: Seen }}
 */
export function visible() {
  const CONTROLS = `a[href], button, input, select, textarea, summary, [role=button], [role=link], [role=tab], [role=menuitem],
    [role=checkbox], [role=radio], [role=switch], [role=combobox], [role=textbox]`;
  /** @type {{ screen: Seen, page: Seen }} */
  const seen = { screen: { texts: [], controls: [] }, page: { texts: [], controls: [] } };

  /** @param {Element | Range} part */
  const boxOf = (part) => [...part.getClientRects()].find(({ width }) => width > 2);

  /** @param {Element} element @param {DOMRect} box */
  function shown(element, { left, top, right, bottom }) {
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
    [left, top] = [Math.max(left, -scrollX), Math.max(top, -scrollY)];
    for (let at = /** @type {Element | null} */ (element); at && at !== document.body; at = at.parentElement) {
      const [{ overflowX, overflowY }, edge] = [getComputedStyle(at), at.getBoundingClientRect()];
      if (/hidden|clip/.test(overflowX)) [left, right] = [Math.max(left, edge.left), Math.min(right, edge.right)];
      if (/hidden|clip/.test(overflowY)) [top, bottom] = [Math.max(top, edge.top), Math.min(bottom, edge.bottom)];
    }
    return right - left > 2 && bottom - top > 2;
  }

  /** @param {Element} element @param {DOMRect | undefined} box @returns {Seen[]} */
  function placesOf(element, box) {
    if (!box || !shown(element, box)) return [];
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    const onTop = root.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
    return element.contains(onTop) ? [seen.screen, seen.page] : [seen.page];
  }

  /** @param {HTMLElement} control */
  function namesOf(control) {
    const labels = /** @type {HTMLInputElement} */ (control).labels ?? [];
    const attributes = ['aria-label', 'title', 'placeholder', 'alt', ...(control.matches('input:is([type=submit], [type=button])') ? ['value'] : [])];
    return [control.innerText, control.textContent, ...[...labels].map((label) => label.innerText), ...attributes.map((name) => control.getAttribute(name)), control.querySelector('img')?.alt]
      .flatMap((name) => (name && /[\p{L}\p{N}]/u.test(name) ? [name] : []));
  }

  /** @param {Element | ShadowRoot} parent */
  function walk(parent) {
    for (const node of parent.childNodes) {
      if (node instanceof Text && node.data.trim()) {
        const range = new Range();
        range.selectNode(node);
        for (const place of placesOf(parent instanceof ShadowRoot ? parent.host : parent, boxOf(range))) place.texts.push(node.data);
      }
      if (node instanceof HTMLElement && node.matches(CONTROLS) && !node.matches(':disabled')) {
        const names = namesOf(node);
        for (const place of names.length ? placesOf(node, boxOf(node)) : []) place.controls.push(names);
      }
      if (node instanceof Element) walk(node);
      if (node instanceof Element && node.shadowRoot) walk(node.shadowRoot);
    }
  }

  walk(document.documentElement);
  return seen;
}
