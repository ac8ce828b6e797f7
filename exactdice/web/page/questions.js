// The cards of a document's questions, and the one that compares those that are ticked.

import { Card } from "./card.js";
import { byId, button, element, fill, moreWorkButton, note } from "./dom.js";
import { lineButton, markProblems } from "./editor.js";
import { matched } from "./matching.js";

const MOST_DEPARTED = 30;
let questions = [];
let departed = []; // Ticked ones that are gone from the text, perhaps only while it is typed.
let faults = [];
let compared = null;
let asked; // The document, as a part of each request.

class Question extends Card {
  constructor() {
    const tick = element("input", { type: "checkbox", onchange: showCompared });
    super(element("label", { className: "tick" }, tick, "Compare"), showMarks);
    this.tick = tick;
  }

  update({ title, text, line, fingerprint, problem, notes }, index) {
    Object.assign(this, { title: title || this.title || "", text: text || this.text, line, index, fingerprint, fault: problem });
    if (problem) this.halt(problem.control ? `The control ${problem.control} has an error.` : `Line ${problem.line ?? line} has an error.`);
    else this.work({ ...asked, questions: [index] }, fingerprint, notes);
    this.article.hidden = Boolean(problem) && !this.result;
  }

  // A refusal's own place holds only for the text that it was given for.
  get mark() {
    if (!this.refused) return null;
    return this.refused.line && this.refusedText === asked.text ? this.refused : { line: this.line };
  }
}

function showMarks() {
  markProblems([...faults, ...questions.map((question) => question.mark).filter(Boolean)]);
}

function showCompared() {
  const ticked = questions.filter((question) => question.tick.checked && !question.article.hidden);
  byId("compared").hidden = !ticked.length;
  if (ticked.length < 2) {
    compared?.abandon();
    compared = null;
    return fill(byId("compared"), note("Tick Compare on a second question."));
  }
  if (!compared) {
    const untick = () => {
      for (const question of questions) question.tick.checked = false;
      showCompared();
    };
    compared = new Card(button("Close", untick));
    fill(byId("compared"), compared.article);
  }
  compared.title = ticked.map((question) => question.title).join(" vs ");
  if (ticked.some((question) => question.fault)) return compared.halt("One of these has an error.");
  compared.limit = Math.max(compared.limit, ...ticked.map((question) => question.limit));
  const key = JSON.stringify(ticked.map(({ title, fingerprint }) => [title, fingerprint]));
  compared.work({ ...asked, questions: ticked.map((question) => question.index) }, key);
}

function showFaults(problems, allowMore) {
  faults = [...new Map(problems.map((problem) => [`${problem.line} ${problem.message}`, problem])).values()];
  const shown = faults.map((fault) => element("div", { className: "problem" }, lineButton(fault), element("pre", {}, fault.message), allowMore && moreWorkButton(fault, allowMore)));
  fill(byId("problems"), ...shown);
  showMarks();
}

// Cards that stay in their places are not moved, so that they keep their scrolling and the focus.
function arrange() {
  const [list, articles] = [byId("results"), questions.map((question) => question.article)];
  for (const child of [...list.children]) if (!articles.includes(child)) child.remove();
  articles.forEach((article, place) => list.children[place] === article || list.insertBefore(article, list.children[place] ?? null));
  if (!articles.length) fill(list, note("Write a question, such as 3d6."));
}

export function showQuestions(outline, document, limit, allowMore) {
  asked = document;
  const after = matched(questions, outline.questions, departed).map((known) => known ?? new Question());
  const gone = questions.filter((question) => !after.includes(question));
  gone.forEach((question) => question.abandon());
  departed = [...gone, ...departed].filter((old) => old.tick.checked && !after.includes(old)).slice(0, MOST_DEPARTED);
  questions = after;
  for (const question of questions) question.limit = Math.max(question.limit, limit);
  questions.forEach((question, index) => question.update(outline.questions[index], index));
  arrange();
  showFaults([...outline.problems, ...questions.map((question) => question.fault).filter(Boolean)], allowMore);
  showCompared();
}

// The text as a whole cannot be read, so every card is the last good one.
export function haltQuestions(problem) {
  for (const card of [...questions, compared].filter(Boolean)) card.halt();
  for (const question of questions) question.article.hidden = !question.result;
  showFaults(problem ? [problem] : []);
}

export function forgetQuestions() {
  questions.forEach((question) => question.abandon());
  [questions, departed] = [[], []];
  fill(byId("results"));
  showFaults([]);
  showCompared();
}
