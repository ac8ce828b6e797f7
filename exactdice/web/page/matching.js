// Which of the questions after an edit are which of those before it.

const KEYS = [
  ({ title, text }) => title && `${title}\n${text}`,
  ({ title }) => title,
  ({ text }) => text,
];

function sharedStart(first, second) {
  let length = 0;
  while (length < first.length && first[length] === second[length]) length++;
  return length;
}

// The share of the shorter title that the two have in common, at their starts and ends.
function likeness(first, second) {
  const [a, b] = [[...first.title], [...second.title]];
  return (sharedStart(a, b) + sharedStart(a.toReversed(), b.toReversed())) / (Math.min(a.length, b.length) || 1);
}

// Between two questions that are known, one that goes and one that comes are the same; several must be alike.
function matchGap(olds, places, after, matches) {
  if (olds.length === 1 && places.length === 1) matches[places[0]] = olds.pop();
  const pairs = olds.flatMap((old) => places.map((place) => ({ old, place, score: likeness(old, after[place]) })));
  for (const { old, place, score } of pairs.sort((a, b) => b.score - a.score)) {
    if (score > 0.5 && !matches[place] && !matches.includes(old)) matches[place] = old;
  }
}

// For each question in `after`, the one in `before` or among the `departed` that it is, if any.
export function matched(before, after, departed) {
  const matches = after.map(() => null);
  const matchBy = (key, candidates) =>
    after.forEach((question, place) => {
      if (!matches[place] && key(question)) matches[place] = candidates.find((old) => key(old) === key(question) && !matches.includes(old));
    });
  for (const key of KEYS) matchBy(key, before);
  let [places, from] = [[], 0];
  for (let place = 0; place <= after.length; place++) {
    if (place < after.length && !matches[place]) {
      places.push(place);
      continue;
    }
    const to = place < after.length ? before.indexOf(matches[place]) : before.length;
    matchGap(before.slice(from, to).filter((old) => !matches.includes(old)), places, after, matches);
    [places, from] = [[], to + 1];
  }
  matchBy(KEYS[0], departed);
  return matches;
}
