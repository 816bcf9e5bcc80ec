import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bracketedIn, controlsKept, targetsIn, wordsKept } from './score.mjs';

test('a word counts as often as the view has it', () => {
  assert.deepEqual(wordsKept(['Tea, tea and', 'MORE tea'], '[1 more] "tea\\ntea"'), { lost: ['and', 'tea'], of: 5 });
  assert.deepEqual(wordsKept(['緑茶', '100g'], '緑 100g'), { lost: ['茶'], of: 3 });
});

test('a target stands for one control', () => {
  assert.deepEqual(controlsKept([['Edit'], ['Edit profile'], ['Edit'], ['✕ Shut', 'Close']], ['Edit profile', 'Edit', 'button Close']), { lost: ['Edit'], of: 4 });
});

test('no control loses its target to one that has another', () => {
  assert.deepEqual(controlsKept([['0'], ['0 Closed']], ['0 Closed', 'link to 0 stars']).lost, []);
});

test('a view of nothing, or of text with no refs, keeps no control', () => {
  for (const view of ['', 'Save', '## [7 heading: Save]']) {
    assert.deepEqual(controlsKept([['Save']], [...bracketedIn(view), ...targetsIn(view, /\[ref=\w+\]/)]).lost, ['Save']);
  }
  assert.deepEqual(controlsKept([['Save'], ['EU']], bracketedIn('[1 button: Save][2 combobox: Plug = "EU"]')).lost, []);
});

test('a target holds what stands under it, and not its ref', () => {
  const view = 'Title\n[1] link\n  [2] image\n  Home\n[3] button';
  assert.deepEqual(targetsIn(view, /\[\d+\] /), ['link\n  image\n  Home', '  image\n  Home', 'button']);
});
