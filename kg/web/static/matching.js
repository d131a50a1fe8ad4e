"use strict";

// Matches typed words against the words of the static site's entries, which are folded alike.
const STROKED = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", æ: "ae", œ: "oe", þ: "th", ß: "ss", ς: "σ" };
const UMLAUTS = { ä: "ae", ö: "oe", ü: "ue", ø: "oe" };
const BEFORE_ID = /^\s*(?:(?:https?:\/\/)?(?:\w+\.)?(?:doi\.org|arxiv\.org\/(?:abs|pdf))\/|(?:doi|arxiv):\s*)/i;
const MIN_CORRECTED = 4; // Letters. One slip in a shorter word makes another word.

function wordsOf(text) {
  const plain = text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/./gu, (letter) => STROKED[letter] ?? letter);
  return plain.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, " $& ").match(/[\p{L}\p{N}]+/gu) ?? [];
}

// Tells whether a letter is added, dropped or changed, or two are swapped.
function differsByOneSlip(a, b) {
  if (Math.abs(a.length - b.length) > 1) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const isSwapped = a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2);
  return isSwapped || [[1, 1], [1, 0], [0, 1]].some(([i, j]) => a.slice(at + i) === b.slice(at + j));
}

// Gives a function from a text to the entries that have all its words. It takes each word as it is
// if that finds anything, else as a word's beginning, and else as a typo.
function matcherOf(entries) {
  const wordSets = entries.map((entry) => new Set(wordsOf(entry.at(-1))));
  const known = [...new Set(wordSets.flatMap((words) => [...words]))];
  const having = (meanings) => entries.filter((_, at) => meanings.every((options) => options.some((word) => wordSets[at].has(word))));

  function meaningsOf(forms) {
    const whole = known.filter((word) => forms.includes(word));
    const begun = known.filter((word) => forms.some((form) => word.startsWith(form)));
    const near = forms[0].length < MIN_CORRECTED || /\d/.test(forms[0]) ? [] : known.filter((word) => differsByOneSlip(forms[0], word));
    const surest = [whole, begun, near].find((options) => options.length) ?? [];
    return [forms[0].length === 1 ? begun : surest, [...begun, ...near]];
  }

  return (typed) => {
    const text = typed.replace(BEFORE_ID, "").replace(/(?<=\d{4}\.\d{4,5})(v\d+)?(\.pdf)?\s*$/, "");
    const spelled = wordsOf(text.normalize().toLowerCase().replace(/[äöüø]/g, (letter) => UMLAUTS[letter]));
    const meanings = wordsOf(text).slice(0, 20).map((word, at) => meaningsOf([word, spelled[at]]));
    const sure = having(meanings.map(([surest]) => surest));
    return sure.length ? sure : having(meanings.map(([, loosest]) => loosest));
  };
}
