// One result. It is faded whenever it is not the answer to the text as it stands.

import { figureOf, savedChart } from "./chart.js";
import { focusControl } from "./controls.js";
import { showCell, showDetail } from "./details.js";
import { button, buttonsFor, copy, copyButtons, download, element, fill, moreWorkButton, note, refusal, sentence, showDialog } from "./dom.js";
import { ask, AT_ONCE, IN_TURN, WHEN_IDLE } from "./engine.js";
import { tableOf } from "./table.js";

const WIDEST_BESIDE_CHART = 30; // Characters in a row.
const FORMULA_PAUSE_MS = 600; // A name that is half typed is a free parameter too.

function valueOf({ figure, beside, height }) {
  const meter = height !== null && element("span", { className: "meter", style: `--share: ${100 * height}%` });
  return element("div", { className: "value" }, element("strong", {}, figure), beside && beside !== figure && element("span", {}, beside), meter);
}

const isWide = ({ header, rows }) => header.length > 3 || rows.some((cells) => cells.join("").length > WIDEST_BESIDE_CHART);

function meansOf(means, isAlone) {
  if (!means?.length) return null;
  const words = isAlone ? means[0][1] : means.map(([name, mean]) => `${mean} for ${name}`).join("; ");
  return element("p", { className: "means" }, `The mean is ${words}.`);
}

export class Card {
  title = "";
  limit = 1;
  result = null;
  refused = null;
  #controller = new AbortController();
  #key = null; // Of the work that is done or under way.
  #wanted; // The request for the text as it stands.
  #source; // The request that the result answers.
  #near;
  #heading = element("h2");
  #status = element("div", { className: "status", role: "status" });
  #remarks = element("div");
  #body = element("div", { className: "body" });

  constructor(corner, onRefusal = () => {}) {
    this.onRefusal = onRefusal;
    this.article = element("article", {}, element("div", { className: "head" }, this.#heading, corner), this.#remarks, this.#status, this.#body);
  }

  abandon() {
    this.#controller.abort();
    this.#controller = new AbortController();
    [this.#key, this.refused] = [null, null];
  }

  #setState(state, ...status) {
    this.article.dataset.state = state;
    this.article.ariaBusy = String(state === "working");
    fill(this.#status, ...status);
  }

  // The text may since have become another question.
  get #lastGood() {
    if (!this.result) return "";
    return this.result.title === this.title ? "This is the last good result." : `This is the last good result, for ${this.result.title}.`;
  }

  halt(reason = "") {
    this.abandon();
    this.#setState("halted", note(`${reason} ${this.#lastGood}`.trim()));
  }

  // Nothing is asked if the `fingerprint` and the view are those of the last time.
  work(request, fingerprint, remarks = []) {
    this.#heading.textContent = this.title;
    fill(this.#remarks, ...remarks.map((words) => element("p", { className: "remark" }, `Note: ${words}.`)));
    this.#wanted = { request, fingerprint, remarks };
    const key = JSON.stringify([fingerprint, request.show, request.style, this.limit]);
    if (key !== this.#key) return this.#workAfresh(key);
    if (this.article.dataset.state === "done") this.#source = { ...request, limit: this.limit };
  }

  #tryAgain = (limit = this.limit) => {
    this.limit = limit;
    this.abandon();
    this.work(this.#wanted.request, this.#wanted.fingerprint, this.#wanted.remarks);
  };

  async #workAfresh(key) {
    this.abandon();
    this.#key = key;
    const { request, fingerprint } = this.#wanted;
    const [signal, near] = [this.#controller.signal, JSON.stringify([fingerprint, request.style === "percent"])];
    const onProgress = (words) => fill(this.#status, note(words));
    this.#setState("working");
    const answer = await ask({ ...request, limit: this.limit, action: "card" }, { signal, rank: IN_TURN, near, onProgress });
    if (!answer) return;
    if (answer.problem) {
      this.#setState("halted", refusal(answer.problem, this.#tryAgain), this.result && note(this.#lastGood));
      [this.refused, this.refusedText] = [answer.isStopped ? null : answer.problem, request.text];
      return this.onRefusal();
    }
    [this.result, this.#source, this.#near] = [answer, { ...this.#wanted.request, limit: this.limit }, near];
    this.#setState("done");
    if (answer.free) this.#showFormula(answer.free, signal);
    else this.#showResult(answer, signal);
  }

  // A further request about the result that is shown.
  ask(more, options = {}) {
    return ask({ ...this.#source, ...more }, { near: this.#near, rank: AT_ONCE, ...options });
  }

  async #copy(format, pressed) {
    const answer = await this.ask({ action: "copy", format });
    if (answer.problem) showDialog("Copy", refusal(answer.problem));
    else copy(answer.text, pressed);
  }

  #showResult(result, signal) {
    const { reading, value, chart, table, means, notes, limit, isTable, isExact, hasChoice } = result;
    const detail = (name) => button(name, ({ target }) => showDetail(this, name, {}, target));
    const cellDetails = isTable ? [isExact && "Working", hasChoice && "Strategy"].filter(Boolean) : [];
    const formula = Object.assign(detail("Formula"), { hidden: true });
    const saveChart = () => download(`${this.title}, ${result.what.toLowerCase()}.svg`, savedChart(chart, this.title, [result.what, result.settings].filter(Boolean).join(", with ")), "image/svg+xml");
    fill(
      this.#body,
      reading && element("p", { className: "reading" }, reading),
      value && valueOf(value),
      table && element(
        "div",
        { className: isWide(table) || !chart ? "both wide" : "both" },
        chart && figureOf(chart, this, result.what),
        tableOf(table, this, cellDetails, (cell, place) => showCell(this, cell, place, cellDetails)),
      ),
      meansOf(means, table?.header.length === 2),
      ...notes.map((words) => note(words)),
      element(
        "footer",
        {},
        formula,
        isTable === false && isExact && detail("Working"),
        isTable === false && hasChoice && detail("Strategy"),
        moreWorkButton({ limit }, this.#tryAgain),
        chart && button("Save SVG", saveChart),
        (value || table) && copyButtons((format, pressed) => this.#copy(format, pressed)),
      ),
    );
    if (isTable === undefined) return; // A comparison and an output of a program have no question of their own.
    this.ask({ action: "has formula" }, { signal, rank: WHEN_IDLE }).then((answer) => (formula.hidden = !answer?.hasFormula));
  }

  async #showFormula(names, signal) {
    const [place, footer] = [element("div", { className: "report" }), element("footer")];
    const fields = names.map((name) => button(`Give ${name} a value`, () => focusControl(name)));
    const have = names.length > 1 ? "have no values" : "has no value";
    fill(this.#body, element("p", { className: "reading" }, `${names.join(" and ")} ${have} yet.`), place, footer);
    fill(footer, ...fields);
    await new Promise((resume) => setTimeout(resume, FORMULA_PAUSE_MS));
    const onProgress = (words) => fill(place, note(words));
    const answer = await this.ask({ action: "formula" }, { signal, rank: IN_TURN, onProgress });
    if (!answer) return;
    if (answer.problem) return fill(place, note(sentence(answer.problem.message.split("\n")[0])));
    place.innerHTML = answer.html;
    const working = button("Working", ({ target }) => showDetail(this, "Working", {}, target));
    fill(footer, ...fields, working, buttonsFor(answer.copies));
  }
}
