// A lane works on one request at a time, and keeps its results until it is ended.
// `run` gives the answer. It tells `report` of each stage, and of whether the lane is still getting ready.

import { showNotice } from "./dom.js";
import { newId } from "./storage.js";

const RECONNECT_MS = 1000;
const UNREACHED = "The server does not answer. Your text is kept, and the page goes on by itself once `exactdice serve` runs again.";

async function* messagesIn(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

// A process of the server. It starts at once, so little is lost by ending it.
export class ServerLane {
  static PATIENCE_MS = 250;
  #name = newId();
  #controller = new AbortController();

  async #attempt(request, report) {
    const { signal } = this.#controller;
    const response = await fetch(`api?lane=${this.#name}`, { method: "POST", body: JSON.stringify(request), signal });
    showNotice("server");
    if (!response.ok) return { problem: { message: await response.text() } };
    let answer;
    for await (const message of messagesIn(response)) {
      answer ??= message.answer;
      if (!answer) report({ isReady: true, ...message });
    }
    return answer;
  }

  async run(request, report) {
    while (!this.#controller.signal.aborted) {
      const answer = await this.#attempt(request, report).catch(() => null);
      if (answer || this.#controller.signal.aborted) return answer;
      showNotice("server", UNREACHED);
      report({ isReady: false, stage: "waiting for the server" });
      await new Promise((resume) => setTimeout(resume, RECONNECT_MS));
    }
  }

  end() {
    this.#controller.abort();
  }
}

// Python in a Web Worker. A new one takes seconds to start, so it pays to wait for the old one a little longer.
export class WorkerLane {
  static PATIENCE_MS = 1500;
  #worker = new Worker("worker.js", { type: "module" });
  isBroken = false;

  constructor(engine) {
    this.#worker.onerror = () => (this.isBroken = true);
    this.#worker.postMessage({ engine });
  }

  run(request, report) {
    return new Promise((answer) => {
      const fail = (message) => {
        this.isBroken = true;
        answer({ problem: { message, mayPass: true } });
      };
      this.#worker.onerror = () => fail("the engine could not be started in this browser");
      if (this.isBroken) return this.#worker.onerror();
      this.#worker.onmessage = ({ data }) => {
        if (data.failure) fail(data.failure);
        else if (data.answer) answer(data.answer);
        else report(data);
      };
      this.#worker.postMessage({ request: JSON.stringify(request) });
    });
  }

  end() {
    this.#worker.terminate();
  }
}
