// Elements whose strings stay text, dialogs, notices, and files that the browser saves.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const fill = (parent, ...children) => parent.replaceChildren(...children.filter(Boolean));
export const button = (label, onclick, properties = {}) => element("button", { type: "button", onclick, ...properties }, label);
export const note = (...children) => element("p", { className: "note" }, ...children);
export const sentence = (words) => `${words[0].toUpperCase()}${words.slice(1)}${/[.?!]$/.test(words) ? "" : "."}`;
export const counted = (number) => number.toLocaleString("en");

export const moreWorkButton = ({ limit }, allow) => limit && button(`Allow ${counted(limit)} times the work`, () => allow(limit));

// `tryAgain` gets the limit that the refusal asks for, if it asks for one.
export function refusal(problem, tryAgain) {
  const more = moreWorkButton(problem, tryAgain);
  const again = problem.mayPass && button("Try again", () => tryAgain());
  return element("div", { className: "problem" }, element("pre", {}, problem.message), tryAgain && (more || again));
}

export function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 1000);
}

let ofDialog = new AbortController();

// The signal says when this dialog has been closed or replaced.
export function showDialog(title, ...children) {
  ofDialog.abort();
  ofDialog = new AbortController();
  byId("dialog-title").textContent = title;
  fill(byId("dialog-body"), ...children);
  if (!byId("dialog").open) byId("dialog").showModal();
  byId("dialog-body").scrollTop = 0;
  return ofDialog.signal;
}

export const closeDialog = () => byId("dialog").close();
byId("dialog").addEventListener("close", () => byId("dialog").open || ofDialog.abort());

// One line under the header for each `name`. With no children, it goes.
export function showNotice(name, ...children) {
  const notices = byId("notices");
  [...notices.children].find((notice) => notice.dataset.name === name)?.remove();
  if (!children.length) return;
  const notice = element("p", {}, ...children);
  notice.dataset.name = name;
  notices.append(notice);
}

export async function copy(text, pressed) {
  try {
    await navigator.clipboard.writeText(text);
    pressed.classList.add("done");
    setTimeout(() => pressed.classList.remove("done"), 1500);
  } catch {
    showDialog("The browser did not allow the copy, so select it here", element("pre", {}, text));
  }
}

const FORMATS = { markdown: "Markdown", latex: "LaTeX", csv: "CSV" };

export function copyButtons(onCopy, formats = Object.keys(FORMATS)) {
  const buttons = formats.map((format) => button(FORMATS[format], ({ target }) => onCopy(format, target)));
  return element("span", { className: "copies" }, "Copy as", ...buttons);
}

export const buttonsFor = (copies) => copyButtons((format, pressed) => copy(copies[format], pressed), Object.keys(copies));
