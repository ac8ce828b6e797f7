// A result's table. A long one holds only the rows in view, and fetches them as it is scrolled.

import { counted, element, fill, note } from "./dom.js";

const ROW_PX = 24;
const VISIBLE_ROWS = 10;
const MOST_UNSCROLLED = 20;
const TALLEST_PX = 4_000_000; // Browsers cut off taller elements, so a longer table scrolls several rows to a pixel.

function rowOf(cells, row, isSelectable) {
  const [label, ...figures] = cells;
  const made = figures.map((figure) => element("td", isSelectable ? { tabIndex: 0 } : {}, figure));
  const line = element("tr", { className: row % 2 ? "even" : "" }, element("th", { scope: "row" }, label), ...made);
  line.dataset.row = row;
  return line;
}

function whenInView(frame, work) {
  const observer = new ResizeObserver(() => {
    if (!frame.clientHeight) return;
    observer.disconnect();
    work();
  });
  observer.observe(frame);
}

function showWhole(table, frame, body, isSelectable) {
  fill(body, ...table.rows.map((cells, row) => rowOf(cells, row, isSelectable)));
  frame.append(body.parentElement);
  if (table.count > MOST_UNSCROLLED) whenInView(frame, () => (frame.scrollTop = (table.opening - VISIBLE_ROWS / 2) * ROW_PX));
}

// It gives the function that scrolls to a row.
function showInParts(table, frame, body, isSelectable, card) {
  const pages = new Map([[table.start, table.rows]]);
  const lastTop = table.count - VISIBLE_ROWS;
  let [top, ownScroll, marked, fetching] = [0, null, null, null];

  async function fetchPage(start) {
    if (fetching?.start === start) return;
    fetching?.controller.abort();
    fetching = { start, controller: new AbortController() };
    const answer = await card.ask({ action: "rows", row: start }, { signal: fetching.controller.signal });
    if (!answer) return;
    fetching = null;
    if (answer.problem) return fill(body, element("tr", {}, element("td", { colSpan: table.header.length }, answer.problem.message)));
    pages.set(start, answer.rows);
    show();
  }

  function show() {
    const rows = Array.from({ length: VISIBLE_ROWS }, (_, place) => top + place);
    const startOf = (row) => row - (row % table.pageRows);
    const cellsOf = (row) => pages.get(startOf(row))?.[row % table.pageRows] ?? table.header.map(() => "…");
    fill(body, ...rows.map((row) => rowOf(cellsOf(row), row, isSelectable)));
    body.children[marked === null ? -1 : marked - top]?.classList.add("marked");
    const missing = rows.map(startOf).find((start) => !pages.has(start));
    if (missing !== undefined) fetchPage(missing);
  }

  const travel = () => frame.scrollHeight - frame.clientHeight;
  frame.onscroll = () => {
    if (frame.scrollTop === ownScroll) return;
    ownScroll = null;
    top = Math.max(0, Math.min(lastTop, Math.round((frame.scrollTop / travel()) * lastTop)));
    show();
  };

  function goTo(row, isMarked = true) {
    [top, marked] = [Math.max(0, Math.min(lastTop, row - VISIBLE_ROWS / 2)), isMarked ? row : null];
    frame.scrollTop = (top / lastTop) * travel();
    ownScroll = frame.scrollTop;
    show();
  }

  const track = element("div", {}, body.parentElement);
  track.style.height = `${Math.min((table.count + 1) * ROW_PX, TALLEST_PX)}px`;
  frame.classList.add("long");
  frame.append(track);
  whenInView(frame, () => goTo(table.opening, false));
  return goTo;
}

function seeker(table, card, goTo) {
  const field = element("input", { size: 8, ariaLabel: "Go to row" });
  const onsubmit = async (event) => {
    event.preventDefault();
    const answer = await card.ask({ action: "row", sought: field.value });
    field.setCustomValidity(answer.problem?.message ?? "");
    if (field.reportValidity()) goTo(answer.row);
  };
  field.oninput = () => field.setCustomValidity("");
  return element("form", { className: "seeker", onsubmit }, element("label", {}, `${counted(table.count)} rows. Go to `, field));
}

// `onSelect` gets a cell's row and column, and its place in words.
export function tableOf(table, card, details, onSelect) {
  const body = element("tbody");
  element("table", {}, element("thead", {}, element("tr", {}, ...table.header.map((name) => element("th", { scope: "col" }, name)))), body);
  const frame = element("div", { className: "table", tabIndex: 0, role: "group", ariaLabel: table.what });
  frame.classList.toggle("scrolls", table.count > MOST_UNSCROLLED);
  const isLong = table.count > table.pageRows;
  const goTo = (isLong ? showInParts : showWhole)(table, frame, body, details.length > 0, card);

  function select(target) {
    if (target.tagName !== "TD" || !target.parentElement.dataset.row) return;
    const [down, across] = table.header[0].split(" \\ ");
    const column = table.header.length > 2 && [across, table.header[target.cellIndex]].filter(Boolean).join(" = ");
    const place = [`${down}${/^(outcome|at least|at most)$/.test(down) ? "" : " ="} ${target.parentElement.firstChild.textContent}`, column].filter(Boolean).join(", ");
    onSelect([Number(target.parentElement.dataset.row), target.cellIndex - 1], place);
  }

  body.onclick = ({ target }) => getSelection().isCollapsed && select(target);
  body.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault(); // The same key would close the dialog.
    select(event.target);
  };
  const caption = table.header.length > 2 && element("p", { className: "what" }, table.what); // One column says it itself.
  const hint = details.length > 0 && note(`Select a cell for its ${details.join(" or ").toLowerCase()}.`);
  return element("div", { className: "sheet" }, caption, frame, isLong && seeker(table, card, goTo), hint);
}
