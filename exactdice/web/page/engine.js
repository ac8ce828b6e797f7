// Which request is worked on when. Requests share one lane while they are quick. One that takes long keeps its lane, and
// the others move to a new one; so a slow question hides nothing.

import { byId } from "./dom.js";
import { ServerLane, WorkerLane } from "./lanes.js";
import { site } from "./site.js";

export const [AT_ONCE, IN_TURN, WHEN_IDLE] = [0, 1, 2];
const MOST_LANES = 3;
const TICK_MS = 100;
const UNSHOWN_MS = 300; // Shorter work shows no progress.
const Lane = site.engine ? WorkerLane : ServerLane;

let seats = []; // Each has a lane, its job if it is busy, and the keys of the results that it holds.
let waiting = [];
let ticking = null;

const age = (job) => (job.since ? performance.now() - job.since : 0);
const isLong = (job) => age(job) > Lane.PATIENCE_MS;
const busySeats = () => seats.filter((seat) => seat.job);
const isWanted = (job) => !job.signal?.aborted;

function newSeat() {
  seats.push({ lane: new Lane(site.engine), job: null, holds: new Set() });
  return seats.at(-1);
}

function end(seat) {
  seat.lane.end();
  seat.job = null;
  seats = seats.filter((other) => other !== seat);
}

async function begin(job, seat) {
  waiting = waiting.filter((other) => other !== job);
  Object.assign(job, { since: null, stage: "" });
  seat.job = job;
  const answer = await seat.lane.run(job.request, ({ stage, isReady }) => {
    job.since = isReady ? (job.since ?? performance.now()) : null;
    job.stage = stage ?? job.stage;
  });
  if (seat.job !== job) return;
  seat.job = null;
  if (job.near && !answer.problem) seat.holds.add(job.near);
  if (seat.lane.isBroken) end(seat);
  job.finish(answer);
  // What the answer leads to is asked first, so that it gets its due place.
  setTimeout(dispatch);
}

// The latest of the long jobs gives up its lane, and starts again when there is room.
function displace() {
  const [seat] = busySeats().sort((a, b) => b.job.rank - a.job.rank || age(a.job) - age(b.job));
  waiting.push(Object.assign(seat.job, { isSlow: true, since: null }));
  end(seat);
}

function seatFor(job) {
  const busy = busySeats();
  const holder = seats.find((seat) => seat.holds.has(job.near) && !(seat.job && isLong(seat.job)));
  const idle = seats.find((seat) => !seat.job);
  // What is known to be slow, or is not urgent, leaves a lane for the others.
  if (job.isSlow && busy.length >= MOST_LANES - 1) return null;
  if (job.rank === WHEN_IDLE && (!idle || busy.length >= MOST_LANES - 1)) return null;
  if (holder) return holder.job ? null : holder;
  if (!busy.every((seat) => isLong(seat.job))) return null;
  if (!idle && seats.length >= MOST_LANES) displace();
  return idle ?? newSeat();
}

function showProgress() {
  const jobs = [...busySeats().map((seat) => seat.job), ...waiting].filter((job) => isWanted(job) && job.rank < WHEN_IDLE);
  const shown = jobs.filter((job) => performance.now() - job.askedAt > UNSHOWN_MS);
  for (const job of shown) {
    const seconds = age(job) >= 1000 ? `${Math.floor(age(job) / 1000)} s` : "";
    job.onProgress?.([waiting.includes(job) ? "Waiting" : "Working", seconds, job.stage].filter(Boolean).join(", "));
  }
  const loading = shown.find((job) => job.stage?.startsWith("loading"))?.stage.replace("l", "L");
  byId("working").hidden = !shown.length;
  byId("working-words").textContent = loading ?? "Working";
}

function dispatch() {
  for (const seat of busySeats()) if (!isWanted(seat.job) && isLong(seat.job)) end(seat);
  waiting = waiting.filter(isWanted).sort((a, b) => a.isSlow - b.isSlow || a.rank - b.rank);
  if (!seats.length && waiting.length) newSeat();
  for (const job of waiting) {
    const seat = seatFor(job);
    if (seat) begin(job, seat);
    else if (job.rank === AT_ONCE && !job.isSlow) break;
  }
  showProgress();
  clearTimeout(ticking);
  if (waiting.length || busySeats().length) ticking = setTimeout(dispatch, TICK_MS);
}

// It gives null if the signal says that the answer is no longer wanted, and `{ isStopped: true }` after Stop.
// `near` names the result that the request is about, so that a lane which holds it is preferred.
export function ask(request, { signal, rank = AT_ONCE, near, onProgress } = {}) {
  if (signal?.aborted) return Promise.resolve(null);
  return new Promise((finish) => {
    waiting.push({ request, signal, rank, near, onProgress, finish, isSlow: false, askedAt: performance.now() });
    signal?.addEventListener("abort", () => finish(null), { once: true });
    queueMicrotask(dispatch);
  });
}

export function stop() {
  const jobs = [...busySeats().map((seat) => seat.job), ...waiting];
  busySeats().forEach(end);
  waiting = [];
  for (const job of jobs) job.finish({ isStopped: true, problem: { message: "Stopped.", mayPass: true } });
  if (!seats.length) newSeat();
  dispatch();
}

newSeat();
