// A worker: it runs each task that it is sent, and tells how far it has come. A search hires workers of its own.
import { agency, webWorkers } from "./crew.js";
import { initSync, Running, useWorkers } from "./lookaside-web.js";

const NEWS_EVERY_MS = 100;

let hasWorkers = false;

function anotherLikeThis() {
  hasWorkers = true;
  // The one-file page sets this.
  const source = Reflect.get(self, "source");
  if (!source) return new Worker(location.href, { type: "module" });
  return new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
}

const { port1, port2 } = new MessageChannel();

/** Lets their messages in. A timer would take 4 ms. */
const breathe = () =>
  new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(undefined);
  });

/** @param {import("./crew.js").Order} order */
async function work({ kind, task, bytes }) {
  const running = new Running(kind, bytes);
  for (let isFinal = false; !isFinal;) {
    const until = performance.now() + NEWS_EVERY_MS;
    while (!isFinal && performance.now() < until) {
      if (hasWorkers) await breathe();
      isFinal = running.step();
    }
    const output = running.takeOutput();
    if (output) postMessage({ task, output, isFinal }, { transfer: [output.buffer] });
  }
  running.free();
}

addEventListener("message", ({ data }) => {
  if (!(data instanceof WebAssembly.Module)) return work(data).catch(reportError);
  initSync({ module: data });
  useWorkers(agency(webWorkers(anotherLikeThis)));
});
