// The one place that knows how a request reaches the engine.

const UNREACHED = "The server does not answer. Your text is kept; start `exactdice serve` again.";

// One request at a time: a newer one ends the older, whose promise then gives null.
export class Lane {
  #controller = new AbortController();

  stop() {
    this.#controller.abort();
  }

  async ask(request, onProgress = () => {}) {
    this.stop();
    const { signal } = (this.#controller = new AbortController());
    try {
      const response = await fetch("api", { method: "POST", body: JSON.stringify(request), signal });
      if (!response.ok) return { problems: [{ message: await response.text() }] };
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      let rest = "";
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        const lines = (rest + read.value).split("\n");
        rest = lines.pop();
        for (const message of lines.map((line) => JSON.parse(line))) {
          if (signal.aborted) return null;
          if (message.answer) return message.answer;
          if (message.progress) onProgress(...message.progress);
        }
      }
    } catch {
      // A stop and a lost server both end here; the signal tells them apart.
    }
    return signal.aborted ? null : { problems: [{ message: UNREACHED }] };
  }
}

// The name and text of the file after `serve`, `{ locked: true }` if the key is not its key, or null if there is none.
export async function namedFile(key) {
  const response = await fetch("file", { headers: { Authorization: `Bearer ${encodeURIComponent(key)}` } });
  return response.ok ? response.json() : { locked: true };
}
