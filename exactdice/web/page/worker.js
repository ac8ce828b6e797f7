// The engine of a published page: the same Python as the server's, on Pyodide. A package loads when it is first imported.

const PULSE_MS = 100;
let engine, started;
let [loading, bytes, toldAt] = ["", 0, 0];

function tellProgress() {
  const size = bytes ? `, ${(bytes / 1e6).toFixed(1)} MB` : "";
  postMessage({ stage: `loading ${loading}${size}`, isReady: loading !== "Python" });
  toldAt = performance.now();
}

function beginLoading(title) {
  [loading, bytes] = [title, 0];
  tellProgress();
}

// Pyodide fetches its own files and tells nothing of them, so every download is counted here.
const plainFetch = self.fetch;
self.fetch = async (...given) => {
  const response = await plainFetch(...given);
  const write = (chunk) => {
    bytes += chunk.length;
    if (loading && performance.now() > toldAt + PULSE_MS) tellProgress();
  };
  response.clone().body?.pipeTo(new WritableStream({ write })).catch(() => {});
  return response;
};

const located = (address) => new URL(address, location.href).href;

async function fetched(address) {
  const response = await fetch(located(address));
  if (!response.ok) throw new Error(`${address} gave the status ${response.status}`);
  return response.arrayBuffer();
}

async function install(pyodide, name) {
  const { title, archive, wheel, needs = [] } = engine.packages[name];
  delete engine.packages[name];
  for (const other of needs) if (engine.packages[other]) await install(pyodide, other);
  if (name !== "gmpy2") beginLoading(title);
  if (archive) pyodide.unpackArchive(await fetched(archive), "zip", { extractDir: "/packages" });
  else if (!(await pyodide.loadPackage(wheel ? located(wheel) : name, { messageCallback() {} })).length) {
    throw new Error(`${title} did not arrive`);
  }
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
}

async function start() {
  beginLoading("Python");
  const indexURL = located(engine.runtime);
  const runtime = import(`${indexURL}pyodide.mjs`).then(({ loadPyodide }) => loadPyodide({ indexURL }));
  const [pyodide, ours] = await Promise.all([runtime, fetched(engine.archive)]);
  pyodide.unpackArchive(ours, "zip", { extractDir: "/packages" });
  pyodide.runPython("import sys; sys.path.append('/packages')");
  // Without it the engine counts on Python's own integers, and gets the same answers.
  if (engine.packages.gmpy2) await install(pyodide, "gmpy2").catch(() => {});
  const browser = pyodide.pyimport("exactdice.web.browser");
  browser.do_without(JSON.stringify(engine.absent));
  return { pyodide, browser };
}

async function answer(request) {
  const { pyodide, browser } = await started;
  for (let stage = ""; ; ) {
    loading = "";
    postMessage({ stage, isReady: true });
    const reply = JSON.parse(browser.answer(request, Object.keys(engine.packages), (later) => postMessage({ stage: later, isReady: true })));
    if (!reply.needs) return reply;
    stage = `starting ${engine.packages[reply.needs].title}`;
    await install(pyodide, reply.needs);
  }
}

function failure(error) {
  console.error(error);
  if (loading) return `${loading} could not be loaded; check the connection`;
  const cause = String(error.message ?? error).trim().split("\n").at(-1);
  return `the engine stopped in this browser: ${cause}`;
}

self.onmessage = async ({ data }) => {
  if (data.engine) {
    engine = data.engine;
    started = start();
    started.catch(() => {}); // The first request reports it.
  } else postMessage(await answer(data.request).catch((error) => ({ failure: failure(error) })));
};
