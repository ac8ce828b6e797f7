// A document as a form-encoded query, which is how the address and the browser's storage hold it.

const CHOICES = { show: ["exactly", "at-least", "at-most"], style: ["percent", "fraction", "odds"] };
const GROUPS = { "set.": "values", "find.": "search" };

// The groups have no prototype, since a value of the rules may be called `constructor`.
export function stateWith(given = {}) {
  const groups = Object.values(GROUPS).map((group) => [group, Object.assign(Object.create(null), given[group])]);
  const state = { text: "", dialect: "", name: "", show: "exactly", style: "percent", ...given, ...Object.fromEntries(groups) };
  return { ...state, text: state.text.replace(/\r\n?/g, "\n") };
}

// A query without `text` is a view of the `game`, if this page is a calculator for one.
export function decoded(query, game) {
  const fields = new URLSearchParams(query ?? "");
  if (!fields.has("text") && !game) return null;
  const state = stateWith(fields.has("text") ? { text: fields.get("text") } : { text: game.text, name: game.name });
  for (const [key, value] of fields) {
    const prefix = Object.keys(GROUPS).find((start) => key.startsWith(start));
    if (prefix) state[GROUPS[prefix]][key.slice(prefix.length)] = value;
    else if (["dialect", "name"].includes(key) || (Object.hasOwn(CHOICES, key) && CHOICES[key].includes(value))) state[key] = value;
  }
  return state;
}

const grouped = (state) =>
  Object.entries(GROUPS).flatMap(([prefix, group]) =>
    Object.entries(state[group]).filter(([, value]) => value).map(([name, value]) => [prefix + name, value]).sort(),
  );

export const isOfGame = (state, game) => Boolean(game) && state.text === stateWith(game).text && !state.dialect;

export function encoded(state, game) {
  const own = isOfGame(state, game) ? [] : ["text", "dialect", ...(state.name ? ["name"] : [])];
  return new URLSearchParams([...[...own, "show", "style"].map((key) => [key, state[key]]), ...grouped(state)]).toString();
}

// What the user has typed, apart from how it is shown and what it is called.
export const contentsOf = (state) => JSON.stringify([state.text, state.dialect, grouped(state)]);
