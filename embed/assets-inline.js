// The same as assets.js, with everything inside the script.

import worker from "worker.js?text";
import bytes from "lookaside-web_bg.wasm";
import sans from "../static/fonts/inter.woff2";
import mono from "../static/fonts/jetbrains-mono.woff2";

export const fonts = { sans, mono };
export const script = undefined;
export const wholePage = () => location.pathname;
// On a disk, a worker cannot load its own address again, so it has its text to start others from.
const withItsText = ["self.source = ", JSON.stringify(worker), ";", worker];
export const newWorker = () =>
  new Worker(URL.createObjectURL(new Blob(withItsText, { type: "text/javascript" })));
export const wasm = async () => bytes;
