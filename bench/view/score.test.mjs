import assert from 'node:assert/strict';
import { test } from 'node:test';
import { controlsKept, targetsIn, wordsKept } from './score.mjs';

test('a word counts as often as the view has it', () => {
  assert.deepEqual(wordsKept(['Tea, tea and', 'MORE tea'], '[1 more] "tea\\ntea"'), { kept: 3, of: 5 });
  assert.deepEqual(wordsKept(['緑茶', '100g'], '緑 100g'), { kept: 2, of: 3 });
});

test('a target stands for one control', () => {
  assert.deepEqual(controlsKept([['Edit'], ['Edit profile'], ['Edit'], ['✕ Shut', 'Close']], ['Edit profile', 'Edit', 'button Close']), { kept: 3, of: 4 });
});

test('a target holds what stands under it, and not its ref', () => {
  const view = 'Title\n[1] link\n  [2] image\n  Home\n[3] button';
  assert.deepEqual(targetsIn(view, /\[\d+\] /), ['link\n  image\n  Home', '  image\n  Home', 'button']);
});
