// The kinds of word in a line, for their colours.

const KINDS = {
  comment: String.raw`#.*`,
  label: String.raw`'[^']*'?|"[^"]*"?|[‘“][^’”]*[’”]?`,
  keyword: String.raw`\b(?:def|if|then|else|for|in|and|or|not|given|without|output|named|loop|over|function|result|set)\b`,
  dice: String.raw`(?<!\w)\d*d(?:\d+|%|F\b|(?=[({]))(?:!+|(?:k[hl]?|d[hl]|r[or])\d*(?![a-z]))*`,
  call: String.raw`[\p{L}_][\p{L}\d_]*(?=\()`,
  name: String.raw`[\p{L}_][\p{L}\d_]*`,
  number: String.raw`\d+(?:\.\d+)?%?`,
};
const WORD = new RegExp(Object.entries(KINDS).map(([kind, pattern]) => `(?<${kind}>${pattern})`).join("|"), "gu");

// Pairs of a piece of the line and its kind, which is empty between words.
export function* piecesOf(line) {
  let end = 0;
  for (const word of line.matchAll(WORD)) {
    yield [line.slice(end, word.index), ""];
    yield [word[0], Object.keys(KINDS).find((kind) => word.groups[kind])];
    end = word.index + word[0].length;
  }
  yield [line.slice(end), ""];
}
