// The same as assets.js, with everything inside the script.
import bytes from "lookaside-web_bg.wasm";
import sans from "../static/fonts/inter.woff2";
import mono from "../static/fonts/jetbrains-mono.woff2";

export const fonts = { sans, mono };
export const script = undefined;
export const wasm = async () => bytes;
