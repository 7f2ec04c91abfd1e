// Times one scenario, or one peer, natively or in the browser.
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cli, inProject } from "../scripts/browser.mjs";

/** @typedef {{ opsPerSecond: number, megabytes?: number }} Timing */
/** @typedef {import("@playwright/test").Page} Page */

const PEER_SECONDS = 10;

/** @param {string} report what `run --json` printed */
function operationsIn(report) {
  const { summary } = JSON.parse(report);
  return summary.reads + (summary.writes ?? summary.committed + summary.dropped);
}

/**
 * The CPU time and peak memory of the whole process, set-up included.
 * @param {"run" | "check"} verb
 * @param {string} file
 */
export function timeProcess(verb, file) {
  const command = ["-f", "%U %S %M", cli, verb, file, "--json"];
  const { error, status, stdout, stderr } = spawnSync("time", command, {
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw error ?? new Error(stderr);
  const [user, system, kilobytes] = stderr.split(" ").map(Number);
  return { report: stdout, seconds: user + system, megabytes: kilobytes / 1000 };
}

/**
 * @param {string} file
 * @returns {Timing}
 */
export function native(file) {
  const { report, seconds, megabytes } = timeProcess("run", file);
  return { opsPerSecond: operationsIn(report) / seconds, megabytes };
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

/**
 * From the text of a race to its JSON, the first time.
 * @param {Page} page
 */
export async function slowestRace(page) {
  const folder = inProject("crate-core/races");
  const races = readdirSync(folder).map((name) => ({ name, text: readFileSync(join(folder, name), "utf8") }));
  const time = (/** @type {typeof races} */ all) =>
    all.map(({ name, text }) => {
      const began = performance.now();
      wasmBindings.check(text);
      return { name, ms: performance.now() - began };
    });
  return (await page.evaluate(time, races)).sort((a, b) => b.ms - a.ms)[0];
}
