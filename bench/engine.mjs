// Times one scenario, or one peer, natively or in the browser.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cli } from "../scripts/browser.mjs";

/** @typedef {{ opsPerSecond: number, megabytes?: number }} Timing */
/** @typedef {import("@playwright/test").Page} Page */

const PEER_SECONDS = 10;

/** @param {string} report what `run --json` printed */
function operationsIn(report) {
  const { summary } = JSON.parse(report);
  return summary.reads + summary.writes;
}

/**
 * Over the CPU time of the whole process, set-up included.
 * @param {string} file
 * @returns {Timing}
 */
export function native(file) {
  const command = ["-f", "%U %S %M", cli, "run", file, "--json"];
  const { error, status, stdout, stderr } = spawnSync("time", command, {
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw error ?? new Error(stderr);
  const [user, system, kilobytes] = stderr.split(" ").map(Number);
  return { opsPerSecond: operationsIn(stdout) / (user + system), megabytes: kilobytes / 1000 };
}

/**
 * @param {string} peers
 * @param {string} name
 * @returns {Timing}
 */
export function nativePeer(peers, name) {
  const line = execFileSync(join(peers, "run"), [name, String(PEER_SECONDS)], { encoding: "utf8" });
  return { opsPerSecond: JSON.parse(line).ops_per_s };
}

/**
 * Over the elapsed time of one call in a freshly loaded page, set-up included.
 * @param {Page} page
 * @param {string} file
 * @returns {Promise<Timing>}
 */
export async function inBrowser(page, file) {
  const { report, seconds, bytes } = await page.evaluate(
    async (text) => {
      const began = performance.now();
      const report = wasmBindings.run(text);
      const seconds = (performance.now() - began) / 1000;
      return { report, seconds, bytes: (await wasmBindings.default()).memory.buffer.byteLength };
    },
    readFileSync(file, "utf8"),
  );
  return { opsPerSecond: operationsIn(report) / seconds, megabytes: bytes / 1e6 };
}

/**
 * @param {Page} page
 * @param {string} peers
 * @returns {Promise<Timing>}
 */
export function browserPeer(page, peers) {
  const source = readFileSync(join(peers, "js/model.mjs"), "utf8");
  return page.evaluate(
    async ({ source, seconds }) => {
      const { run } = await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
      return { opsPerSecond: run(seconds).ops_per_s };
    },
    { source, seconds: PEER_SECONDS },
  );
}
