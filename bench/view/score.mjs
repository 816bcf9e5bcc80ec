// How much of what a person sees a view keeps.

// In these scripts no space parts the words, so each letter counts as one.
const UNSPACED = '[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]';
const WORD = new RegExp(`${UNSPACED}|(?:(?!${UNSPACED})[\\p{L}\\p{N}])+`, 'gu');
// A view may cut a long name short, and the control can still be told by its start.
const TELLING_WORDS = 4;

/** @param {string} text */
const wordsIn = (text) => text.replaceAll('\\n', ' ').toLowerCase().match(WORD) ?? [];

/** @typedef {{ kept: number, of: number }} Share */

/** A word that stands three times on the page must stand three times in the view. @param {string[]} texts @param {string} view @returns {Share} */
export function wordsKept(texts, view) {
  /** @type {Map<string, number>} */
  const left = new Map();
  for (const word of wordsIn(view)) left.set(word, (left.get(word) ?? 0) + 1);
  const wanted = texts.flatMap(wordsIn);
  const kept = wanted.filter((word) => (left.get(word) ?? 0) > 0 && left.set(word, Number(left.get(word)) - 1));
  return { kept: kept.length, of: wanted.length };
}

/** A control is kept if a target of its own bears one of its names. @param {string[][]} controls @param {string[]} targets @returns {Share} */
export function controlsKept(controls, targets) {
  // Shortest first, so that "Edit" does not use up the target of "Edit profile".
  const free = targets.map((target) => new Set(wordsIn(target))).sort((a, b) => a.size - b.size);
  const kept = controls.filter((names) => {
    const starts = names.map((name) => wordsIn(name).slice(0, TELLING_WORDS));
    const at = free.findIndex((target) => starts.some((words) => words.every((word) => target.has(word))));
    return at >= 0 && free.splice(at, 1);
  });
  return { kept: kept.length, of: controls.length };
}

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
