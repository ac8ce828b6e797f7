// What the browser keeps. Each recent document has a key of its own, which only the tab that made it ever writes.

import { contentsOf, decoded, encoded } from "./address.js";

const DOCUMENT = "exactdice.document.";
const LAST = `exactdice.last.${location.pathname.replace(/index\.html$/, "")}`;
const TAB = "exactdice";
const TAB_ENTRY = "exactdice.entry";
const FILE_KEY = "exactdice.key";
const FIRST_FORMAT = "exactdice"; // The one kept text of version 1.

// A browser may refuse its storage, or have no room left.
function attempted(work) {
  try {
    return work() ?? true;
  } catch {
    return false;
  }
}

const read = (key) => attempted(() => localStorage.getItem(key) ?? "") || "";
const readOfTab = (key) => attempted(() => sessionStorage.getItem(key) ?? "") || "";

export const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

export function store(id, state, isSaved, time = Date.now()) {
  return attempted(() => localStorage.setItem(DOCUMENT + id, JSON.stringify({ query: encoded(state), isSaved, time })));
}

export const forget = (id) => attempted(() => localStorage.removeItem(DOCUMENT + id));

// The newest first. Those with the same contents are listed once, with all their ids.
export function recent() {
  const keys = (attempted(() => Object.keys(localStorage)) || []).filter((key) => key.startsWith(DOCUMENT));
  const records = keys.map((key) => ({ id: key.slice(DOCUMENT.length), ...attempted(() => JSON.parse(read(key))) }));
  const byContents = new Map();
  for (const { id, query, isSaved, time } of records.sort((a, b) => b.time - a.time)) {
    const state = decoded(query);
    if (!state) continue;
    const entry = byContents.get(contentsOf(state)) ?? { ids: [], state, time, isSaved };
    byContents.set(contentsOf(state), { ...entry, ids: [...entry.ids, id], isSaved: entry.isSaved || isSaved });
  }
  return [...byContents.values()];
}

export function migrate() {
  const state = decoded(read(FIRST_FORMAT));
  if (!state || !store(newId(), state, false)) return;
  attempted(() => localStorage.setItem(LAST, encoded(state)));
  localStorage.removeItem(FIRST_FORMAT);
}

// Where this tab and the next visit begin. These are only pointers: whatever was typed is among the recent documents.
export function remember(query, id) {
  attempted(() => sessionStorage.setItem(TAB, query));
  attempted(() => sessionStorage.setItem(TAB_ENTRY, id ?? ""));
  attempted(() => localStorage.setItem(LAST, query));
}

export const ofLastVisit = () => read(LAST);

// A reload can come before the browser has taken in the newest address.
export function ofBeforeReload() {
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  return isReload && readOfTab(TAB) ? { query: readOfTab(TAB), id: readOfTab(TAB_ENTRY) || null } : null;
}

let fileKey = "";

// The key to the served file moves from the address to the browser's storage, so that no bookmark or link holds it.
export function takeFileKey() {
  const query = new URLSearchParams(location.hash.slice(1));
  if (!query.has("key")) return false;
  fileKey = query.get("key");
  attempted(() => localStorage.setItem(FILE_KEY, fileKey));
  query.delete("key");
  history.replaceState(null, "", `#${query}`);
  return true;
}

// The name and text of the file after `serve`, `{ locked: true }` if the key is not its key, or null if there is none.
export async function servedFile() {
  const headers = { Authorization: `Bearer ${encodeURIComponent(fileKey || read(FILE_KEY))}` };
  const response = await fetch("file", { headers });
  return response.ok ? response.json() : { locked: true };
}
