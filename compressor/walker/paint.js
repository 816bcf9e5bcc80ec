// Text that has a place on the page and still cannot be read: clear, the colour of its ground, or painted over.

/** The largest difference in any channel, out of 255, at which two colours look the same. */
const SAME_COLOUR = 10;
/** Text is compared with this many pictures and patches at most, so that cost stays linear. */
const MAX_LAYERS = 300;

/** @type {Map<string, Colour>} */
const colours = new Map();

/**
 * @param {string} css A computed colour.
 * @returns {Colour}
 */
function colourOf(css) {
  let colour = colours.get(css);
  if (colour) return colour;
  if (css.startsWith('rgb')) {
    const [red, green, blue, alpha = 1] = (css.match(/[\d.]+/g) ?? []).map(Number);
    colour = [red, green, blue, alpha];
  } else {
    // A canvas converts the other colour spaces.
    const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true }));
    canvas.fillStyle = css;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
    colour = [red, green, blue, alpha / 255];
  }
  colours.set(css, colour);
  return colour;
}

/**
 * The solid colour behind a box's content, or null if it is a picture or a blend.
 * @param {Box} box
 * @returns {Ground | null}
 */
function groundOf(box) {
  if (box.ground !== undefined) return box.ground;
  const colour = colourOf(box.style.backgroundColor);
  if (colour[3] > 0.95) box.ground = { box, colour };
  else if (colour[3] > 0.05) box.ground = null;
  else if (box.parent) box.ground = groundOf(box.parent);
  else {
    // A frame shows its parent through, and a dark scheme has a dark canvas.
    const white = window === window.top && !box.style.colorScheme.includes('dark') && !document.querySelector('meta[name=color-scheme][content*=dark]');
    box.ground = white ? { box, colour: [255, 255, 255, 1] } : null;
  }
  return box.ground;
}

/**
 * How a box's text shows. Text that blends with its ground may still have a picture behind it.
 * @param {Box} box
 * @returns {Ink}
 */
function inkOf(box) {
  const { el, style } = box;
  if (el instanceof SVGElement) {
    const clear = style.fill === 'none' || style.fill === 'rgba(0, 0, 0, 0)' || Number(style.fillOpacity) < MIN_OPACITY;
    return clear && style.stroke === 'none' ? 'none' : 'plain';
  }
  const ink = colourOf(style.webkitTextFillColor), strength = ink[3] * box.opacity, ground = groundOf(box);
  const clear = strength < MIN_OPACITY;
  const blends = ground !== null && [0, 1, 2].every((i) => Math.abs(ink[i] - ground.colour[i]) * strength <= SAME_COLOUR);
  if (!clear && !blends) return 'plain';
  if (style.textShadow !== 'none' || parseFloat(style.webkitTextStrokeWidth) > 0) return 'plain';
  for (let up = /** @type {Box | null} */ (box); up; up = up.parent) {
    if (up.style.backgroundClip === 'text') return 'plain';
    if (!clear && isDecorated(up)) return 'plain';
    if (!clear && up === ground?.box) break;
  }
  return clear ? 'none' : 'blends';
}

/**
 * Whether a box paints something besides its background colour.
 * @param {Box} box
 */
function isDecorated({ el, style }) {
  if (style.backgroundImage !== 'none' || style.mixBlendMode !== 'normal' || style.boxShadow.includes('inset')) return true;
  return ['::before', '::after'].some((part) => {
    const pseudo = getComputedStyle(el, part);
    return pseudo.content !== 'none' && (pseudo.backgroundImage !== 'none' || colourOf(pseudo.backgroundColor)[3] > 0);
  });
}

/**
 * Whether an element with no text draws anything at all.
 * @param {Element} el
 */
const paints = (el) => [el, ...el.querySelectorAll('*')].slice(0, 10).some((part) => {
  const style = getComputedStyle(part);
  if (PICTURES.has(part.localName) || part instanceof SVGElement || shadowOf(part) || part.textContent.trim()) return true;
  if (style.backgroundImage !== 'none' || style.content.startsWith('url') || colourOf(style.backgroundColor)[3] > 0 || style.borderWidth !== '0px' || style.boxShadow !== 'none') return true;
  return ['::before', '::after'].some((pseudo) => getComputedStyle(part, pseudo).content !== 'none');
});

/**
 * Empties the text that only the whole page's layout shows to be unreadable.
 * @param {Walk} walk
 */
function eraseUnreadable(walk) {
  if (walk.faint.length) {
    const painted = walk.floats.map(({ box }) => box).filter((box) => isDecorated(box) || colourOf(box.style.backgroundColor)[3] > 0);
    const layers = [...walk.pictures, ...painted].slice(0, MAX_LAYERS);
    for (const { node, box, rect } of walk.faint) {
      const ground = groundOf(box)?.box, own = ground && (!ground.parent || ground.el === document.body || meets(ground.rect, rect));
      if (own && !layers.some((layer) => meets(layer.rect, rect) && !isWithin(box, layer))) node.t = '';
    }
  }
  const patches = walk.floats.filter(isPatch).slice(0, MAX_LAYERS);
  for (const text of walk.texts) {
    if (patches.some((patch) => encloses(patch.rect, text.rect) && isAbove(patch.box, text))) text.node.t = '';
  }
  for (const { box } of walk.floats.filter((float) => Number(float.box.style.zIndex) < 0).slice(0, MAX_LAYERS)) {
    if (isBuried(box)) for (const text of walk.texts) if (isWithin(text.box, box)) text.node.t = '';
  }
}

/**
 * @param {Box | null} box
 * @param {Box} ancestor
 */
function isWithin(box, ancestor) {
  while (box && box.depth > ancestor.depth) box = box.parent;
  return box === ancestor;
}

/**
 * A patch is a blank, solid box that scrolls with what it covers. Menus and bars are not.
 * @param {Placed} float
 */
const isPatch = ({ node, box }) => box.position === 'absolute' && !node.c?.length && !node.k && box.opacity > 0.95
  && encloses(box.outer.page, box.rect) && colourOf(box.style.backgroundColor)[3] > 0.95 && box.style.transform === 'none';

/**
 * Whether a patch paints over some text.
 * @param {Box} patch
 * @param {Placed} text
 */
function isAbove(patch, text) {
  if (isWithin(text.box, patch)) return false;
  if (encloses(text.box.inner.screen, text.rect) && elementAt(centreOf(text.rect)) === patch.el) return true;
  // Off screen there is no hit test. A positioned box paints over plain flow (CSS 2, appendix E).
  for (let up = /** @type {Box | null} */ (patch); up && !isWithin(text.box, up); up = up.parent) {
    if (Number(up.style.zIndex) < 0) return false;
  }
  for (let up = /** @type {Box | null} */ (text.box); up && !isWithin(patch, up); up = up.parent) {
    if (up.position !== 'static' || up.scrolls || up.style.zIndex !== 'auto' || up.style.transform !== 'none' || up.style.opacity !== '1') return false;
  }
  return true;
}

/**
 * Whether a box with a negative z-index lies behind a solid one.
 * @param {Box} box
 */
function isBuried(box) {
  if (!meets(box.rect, box.outer.screen)) return false;
  const { x, y } = centreOf(overlap(box.rect, box.outer.screen)), stack = rootOf(box.el).elementsFromPoint(x, y);
  return stack.slice(0, Math.max(0, stack.indexOf(box.el))).some((el) => el !== document.body && !holds(box.el, el)
    && colourOf(getComputedStyle(el).backgroundColor)[3] > 0.95 && encloses(el.getBoundingClientRect(), box.rect));
}
