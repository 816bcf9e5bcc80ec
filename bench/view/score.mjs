// How much of what a person sees a view keeps.

// In these scripts no space parts the words, so each letter counts as one.
const UNSPACED = '[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]';
const WORD = new RegExp(`${UNSPACED}|(?:(?!${UNSPACED})[\\p{L}\\p{N}])+`, 'gu');
// A view may cut a long name short, and the control can still be told by its start.
const TELLING_WORDS = 4;

/** @param {string} text */
const wordsIn = (text) => text.replaceAll('\\n', ' ').toLowerCase().match(WORD) ?? [];

/** @typedef {{ lost: string[], of: number }} Share */

/** A word that stands three times on the page must stand three times in the view. @param {string[]} texts @param {string} view @returns {Share} */
export function wordsKept(texts, view) {
  /** @type {Map<string, number>} */
  const left = new Map();
  for (const word of wordsIn(view)) left.set(word, (left.get(word) ?? 0) + 1);
  const wanted = texts.flatMap(wordsIn);
  const lost = wanted.filter((word) => {
    const count = left.get(word) ?? 0;
    left.set(word, count - 1);
    return count < 1;
  });
  return { lost, of: wanted.length };
}

/** A control is kept if a target of its own bears one of its names. @param {string[][]} controls @param {string[]} targets @returns {Share} */
export function controlsKept(controls, targets) {
  const texts = targets.map((target) => new Set(wordsIn(target)));
  const fits = controls.map((names) => {
    const starts = names.map((name) => wordsIn(name).slice(0, TELLING_WORDS));
    return texts.filter((text) => starts.some((words) => words.every((word) => text.has(word))));
  });
  /** @type {Map<Set<string>, number>} */
  const owners = new Map();
  /** Moves other controls aside if need be, so that "Edit" does not use up "Edit profile". @type {(control: number, tried: Set<unknown>) => boolean} */
  const place = (control, tried) => {
    const target = fits[control].find((text) => !owners.has(text)) ??
      fits[control].find((text) => !tried.has(text) && place(Number(owners.get(text)), tried.add(text)));
    if (target) owners.set(target, control);
    return Boolean(target);
  };
  const tried = new Set();
  const lost = controls.filter((_, control) => {
    if (!place(control, tried)) return true;
    // Only a move can open a way that was closed.
    tried.clear();
    return false;
  });
  return { lost: lost.map(([name]) => name), of: controls.length };
}

/** Returns the text of each target in Legwork's view. A heading of its outline has a ref, but is no control. @param {string} view */
export const bracketedIn = (view) => [...view.matchAll(/\[\d+ (?!heading: )([^\]]*)/g)].map(([, text]) => text);

/**
 * Returns the text of each target in an indented view: a line with a ref, and what follows it up to the next ref outside it.
 * @param {string} view @param {RegExp} ref
 */
export function targetsIn(view, ref) {
  const lines = view.split('\n').map((text) => ({ text: text.replace(ref, ''), depth: text.search(/\S/), isTarget: ref.test(text) }));
  return lines.flatMap(({ depth, isTarget }, first) => {
    if (!isTarget) return [];
    let end = first + 1;
    while (end < lines.length && (lines[end].depth > depth || !lines[end].isTarget)) end++;
    return [lines.slice(first, end).map(({ text }) => text).join('\n')];
  });
}
