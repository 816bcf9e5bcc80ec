// Accessible names, after https://www.w3.org/TR/accname-1.2/.

/** A name that no person sees is cut here, which also bounds what a page can smuggle in it. */
const MAX_UNSEEN_NAME = 80;

/**
 * The name that the author gave outright (steps 2B and 2D).
 * @param {Element} el
 */
function statedName(el) {
  const ids = el.getAttribute('aria-labelledby');
  const labelled = ids && tidy(ids.split(/\s+/).map((id) => {
    const label = rootOf(el).getElementById(id);
    return label ? label.getAttribute('aria-label') ?? contentName(label, label === el ? null : el, !label.checkVisibility()) : '';
  }).join(' '));
  return labelled || tidy(el.getAttribute('aria-label'));
}

/**
 * The name that an element's content spells, with the text kept for screen readers (step 2F).
 * @param {Element} el
 * @param {Element | null} skip The control being named, which is no part of its own label.
 * @param {boolean} withHidden A label that is hidden as a whole still names its control.
 * @returns {string}
 */
function contentName(el, skip, withHidden = false, depth = 0) {
  if (el instanceof HTMLImageElement) return el.alt || el.title;
  if (isNativeField(el)) return el instanceof HTMLInputElement && INPUT_ROLES.get(el.type) === 'button' ? buttonLabel(el) : fieldValue(el);
  let name = '';
  for (const child of flatChildren(el)) {
    if (name.length > MAX_UNSEEN_NAME * 4 || depth > 30) break;
    if (child instanceof Text) name += child.data;
    if (!(child instanceof Element) || child === skip || /^(style|script|desc|noscript)$/.test(child.localName)) continue;
    const { display, visibility } = getComputedStyle(child);
    const hidden = child.getAttribute('aria-hidden') === 'true' || visibility === 'hidden' || (display === 'none' && child.localName !== 'title');
    if (hidden && !withHidden) continue;
    const part = child.getAttribute('aria-label') || contentName(child, skip, withHidden, depth + 1).trimStart() || child.getAttribute('title') || '';
    name += display === 'inline' && !(child instanceof HTMLImageElement) ? part : ` ${part} `;
  }
  return name;
}

/** @param {HTMLInputElement} input */
function buttonLabel(input) {
  if (input.type === 'file') return '';
  if (input.type === 'image') return input.alt || input.value || input.title || 'Submit';
  return input.getAttribute('value') ?? { submit: 'Submit', reset: 'Reset' }[input.type] ?? '';
}

/** @type {Map<Node, Map<Element, HTMLLabelElement[]>>} Lasts one call, since `labels` searches the document for each field. */
const labelIndex = new Map();

/** @param {Element} el */
function labelsOf(el) {
  const root = rootOf(el);
  let index = labelIndex.get(root);
  if (!index) {
    labelIndex.set(root, index = new Map());
    for (const label of root.querySelectorAll('label')) {
      if (label.control) index.set(label.control, [...index.get(label.control) ?? [], label]);
    }
  }
  return index.get(el) ?? [];
}

/**
 * The name of a control that shows no text of its own.
 * @param {Element} el
 * @param {string} role
 */
function unseenName(el, role) {
  const field = isNativeField(el), isButton = el instanceof HTMLInputElement && INPUT_ROLES.get(el.type) === 'button';
  const name = statedName(el)
    || (field || el instanceof HTMLButtonElement ? tidy(labelsOf(el).map((label) => contentName(label, el, !label.checkVisibility())).join(' ')) : '')
    || (isButton || !(field || FIELD_ROLES.has(role)) ? tidy(contentName(el, null)) : '')
    || tidy(titleOf(el) || el.getAttribute('alt') || placeholderOf(el) || shownPart(el, '[title]')?.getAttribute('title'))
    || tidy(shownPart(el, '[alt]')?.getAttribute('alt') || shownPart(el, '[aria-label]')?.getAttribute('aria-label'))
    || tidy(shownPart(el, 'svg:has(title)')?.querySelector('title')?.textContent);
  return shorten(name, MAX_UNSEEN_NAME);
}

/**
 * A control's first displayed descendant of a kind. What is in its closed menu does not name it.
 * @param {Element} el
 * @param {string} selector
 */
function shownPart(el, selector) {
  for (const part of el.querySelectorAll(selector)) {
    if (part.checkVisibility({ visibilityProperty: true })) return part;
  }
  return null;
}

/**
 * A tooltip without the shortcut that many sites append to it.
 * @param {Element} el
 */
const titleOf = (el) => el.getAttribute('title')?.replace(el.hasAttribute('accesskey') ? /\[[^\]]{1,20}\]$/ : /^$/, '').trim();

/** @param {Element} el */
const placeholderOf = (el) => tidy(el.getAttribute('placeholder') ?? el.getAttribute('aria-placeholder') ?? el.getAttribute('data-placeholder'));

const ICON_CLASS = /(?:^|\s)(?:fa|bi|mdi|icon|glyphicon|octicon|lucide|ti)-(?!(?:solid|regular|light|fw|lg|sm|xs|\dx|only|button|btn)\b)([a-z][a-z-]{1,20})(?=\s|$)/;
const PURPOSE = /(?:^|[^a-z])(close|delete|destroy|remove|edit|search|menu|next|prev|previous|toggle|play|pause|add|share|settings|trash|star|like|reply|send|download|upload|print|refresh|filter|expand|collapse)(?![a-z])/i;
/** A picture file with words for a name, and perhaps a size or a hash after them. */
const PICTURE_FILE = /\/(?:ic(?:on)?[-_])?(?!(?:sprites?|icons?|image|img|blank|spacer|pixel)\b)([a-z]{3,}(?:[-_][a-z]{2,}){0,2})(?:[-_.@]\w+)?\.(?:png|svg|gif|webp)\b/i;

/**
 * A guess at what a control with no name is for, from its markup.
 * @param {Element} el
 */
function hintOf(el) {
  if (isNativeField(el)) return shorten(tidy(el.getAttribute('name') || el.getAttribute('id')).replace(/^.*[$:](?=.)/, ''), 30);
  const place = el.getAttribute('href')?.split(/[?#]/)[0].split('/').findLast((part) => /^[\w.-]{2,24}$/.test(part));
  return iconOf(el) || (PURPOSE.exec(`${classesOf(el)} ${el.getAttribute('id')}`)?.[1] ?? place ?? pictureOf(el));
}

/** @param {Element} el */
function pictureOf(el) {
  const { content, backgroundImage } = getComputedStyle(el), image = el instanceof HTMLImageElement ? el : /** @type {HTMLImageElement | null} */ (shownPart(el, 'img'));
  const address = [image?.src ?? '', content, backgroundImage].find((text) => /^(url\(")?http/.test(text));
  return shorten(PICTURE_FILE.exec(address?.slice(0, 500) ?? '')?.[1] ?? '', 30);
}

/** @param {Element} el */
const classesOf = (el) => [el, ...el.querySelectorAll('i,svg,span')].slice(0, 4).map((part) => part.getAttribute('class') ?? '').join(' ');

/** @param {Element} el */
const iconOf = (el) => shorten(ICON_CLASS.exec(classesOf(el))?.[1] ?? el.querySelector('use')?.href.baseVal.split('#')[1] ?? '', 30);

/**
 * The name to add to a control's visible text, or '' if the text says enough.
 * @param {Element} el
 * @param {string} role
 * @param {string} text
 */
function nameBeside(el, role, text) {
  const letters = lettersOf(text.slice(0, 200));
  if (!letters) return unseenName(el, role);
  // A phrase explains itself, and a label would only say it again.
  if (letters.length > (role === 'link' ? 12 : 24)) return '';
  const name = statedName(el);
  return name && !letters.includes(lettersOf(name)) ? shorten(name, MAX_UNSEEN_NAME) : '';
}
