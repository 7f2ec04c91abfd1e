// Serves a quick build of the page, and builds it again whenever a source changes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { watch } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import sirv from "sirv";
import { serveSite } from "./browser.mjs";
import { writeSite } from "./bundle.mjs";

const [SITE, PACK] = ["target/site", "target/site-pack"];

/** @param {string} line a command, with no quoting */
async function call(line) {
  const [command, ...words] = line.split(" ");
  const [code] = await once(spawn(command, words, { stdio: "inherit" }), "exit");
  if (code !== 0) throw new Error(`${command} has failed`);
}

async function build() {
  await Promise.all([
    call("cargo build --package lookaside-web --target wasm32-unknown-unknown --profile quick"),
    call("cargo build --package lookaside-bindgen --quiet"),
  ]);
  await call(
    `target/debug/wasm-bindgen target/wasm32-unknown-unknown/quick/lookaside_web.wasm --out-dir ${PACK} --out-name lookaside-web --keep-debug`,
  );
  await writeSite(SITE, PACK);
}

/** @param {Error} error */
function giveUp({ message }) {
  console.error(`./x: ${message}`);
  return process.exit(1);
}

const { port } = await Promise.try(
  () => parseArgs({ options: { port: { type: "string", default: "8080" } } }).values,
).catch(giveUp);
// The port is taken first, so that nobody waits for a build only to hear that it is in use.
const { url } = await Promise.try(() => serveSite(sirv(SITE, { dev: true }), Number(port))).catch((error) =>
  giveUp(new Error(`${error.message}. Choose another with --port`)),
);

let hasChanged = false;
for (const source of ["crate-core", "crate-draw", "crate-workers", "crate-web", "embed", "static", "."])
  watch(source, { recursive: source !== "." }, (_, name) => {
    hasChanged ||= source !== "." || Boolean(name?.endsWith(".html"));
  });

console.error("./x: Compiling the page. The first time, this takes two or three minutes on two cores");
await build().catch(giveUp);
console.error(`./x: Lookaside is at ${url}`);
for (;;) {
  await setTimeout(300);
  if (!hasChanged) continue;
  hasChanged = false;
  await build().then(
    () => console.error(`./x: Built again. Reload ${url}`),
    ({ message }) => console.error(`./x: ${message}`),
  );
}
