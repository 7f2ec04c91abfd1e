// Loads the wasm, once for all the elements of a page.
import { newWorker, wasm } from "./assets.js";
import { agency, webWorkers } from "./crew.js";
import init, * as bindings from "./lookaside-web.js";

const EMPTY_MODULE = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);

/** Gets a `panic` event, with the message and the fragment of a link. */
export const panics = new EventTarget();

/** @type {Promise<typeof bindings> | undefined} */
let loading;

/** @type {WebAssembly.Memory | undefined} */
let memory;

/** The most bytes that all the elements have needed at once. */
export const peakBytes = () => memory?.buffer.byteLength ?? 0;

export function engine() {
  loading ??= load();
  return loading;
}

async function load() {
  if (!globalThis.WebAssembly) throw new Error("this browser has WebAssembly turned off");
  await WebAssembly.compile(EMPTY_MODULE).catch(() => {
    throw new Error(
      "this page's Content Security Policy forbids WebAssembly. Add 'wasm-unsafe-eval' to its script-src, or use an iframe",
    );
  });
  ({ memory } = await init({ module_or_path: wasm() }));
  bindings.onPanic((/** @type {string} */ message, /** @type {string | undefined} */ link) =>
    panics.dispatchEvent(new CustomEvent("panic", { detail: { message, link } })),
  );
  bindings.useWorkers(agency(webWorkers(newWorker)));
  globalThis.addEventListener?.("error", ({ message }) => bindings.windowError(String(message)));
  return bindings;
}
