// The address holds the whole state, and the browser keeps the latest for a visit without one.

const KEY = "exactdice";
const FILE_KEY = "exactdice.key";
const FIELDS = ["text", "dialect", "show", "style"];

function decoded(query) {
  const fields = new URLSearchParams(query);
  if (!fields.has("text")) return null;
  const state = { values: {} };
  for (const [key, value] of fields) {
    if (FIELDS.includes(key)) state[key] = value;
    else if (key.startsWith("set.")) state.values[key.slice(4)] = value;
  }
  return state;
}

export const fromAddress = () => decoded(location.hash.slice(1));
// A reload can come before the browser has taken in the newest address.
const isReload = () => performance.getEntriesByType("navigation")[0]?.type === "reload";
export const fromBeforeReload = () => (isReload() ? decoded(sessionStorage.getItem(KEY) ?? "") : null);
export const fromLastVisit = () => decoded(localStorage.getItem(KEY) ?? "");

// The key to the served file moves from the address to the browser's storage, so that no bookmark or link holds it.
export function takeFileKey() {
  const query = new URLSearchParams(location.hash.slice(1));
  if (!query.has("key")) return false;
  localStorage.setItem(FILE_KEY, query.get("key"));
  query.delete("key");
  history.replaceState(null, "", `#${query}`);
  return true;
}

export const fileKey = () => localStorage.getItem(FILE_KEY) ?? "";

// With `asNewPage`, the Back button returns to what stood there before.
export function keep(state, asNewPage = false) {
  const values = Object.entries(state.values).map(([name, value]) => [`set.${name}`, value]);
  const query = new URLSearchParams([...FIELDS.map((key) => [key, state[key]]), ...values]).toString();
  localStorage.setItem(KEY, query);
  sessionStorage.setItem(KEY, query);
  history[asNewPage ? "pushState" : "replaceState"](null, "", `#${query}`);
}
