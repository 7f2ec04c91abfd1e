// The benchmark behind `./x bench [PEERS FOLDER]`. docs/speed.md gives its method and latest figures.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { inProject, launchOptions, serveSite } from "../scripts/browser.mjs";
import { browserPeer, inBrowser, native, nativePeer, slowestRace, timeProcess } from "./engine.mjs";
import { gzippedKilobytes, watch } from "./page.mjs";

/** @typedef {import("./engine.mjs").Timing} Timing */

const ROUNDS = 5;
const peers = process.argv[2];
const site = await serveSite();
const browser = await chromium.launch(launchOptions);

/**
 * @template T
 * @param {string} query
 * @param {(page: import("@playwright/test").Page) => Promise<T>} measure
 */
async function onPage(query, measure) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(site.url + query);
  await page.getByRole("button", { name: "Pause" }).waitFor();
  return measure(page).finally(() => page.close());
}

/**
 * @template T
 * @param {(page: import("@playwright/test").Page) => Promise<T>} measure
 */
const whilePaused = (measure) =>
  onPage("", (page) =>
    page
      .getByRole("button", { name: "Pause" })
      .click()
      .then(() => measure(page)),
  );

/**
 * Runs the contenders in turn, round after round, and gives the median of each.
 * @param {(() => Timing | Promise<Timing>)[]} contenders
 */
async function interleaved(contenders) {
  /** @type {Timing[][]} */
  const timings = contenders.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, time] of contenders.entries()) timings[index].push(await time());
  }
  return timings.map((all) => all.sort((a, b) => a.opsPerSecond - b.opsPerSecond)[ROUNDS >> 1]);
}

/** @param {Timing} timing */
const show = ({ opsPerSecond, megabytes }) =>
  `${(opsPerSecond / 1e6).toFixed(2).padStart(6)}M ops/s${megabytes ? `${megabytes.toFixed(0).padStart(5)} MB` : ""}`;

console.log(
  `${cpus()[0].model}, ${cpus().length} cores, Chromium ${browser.version()}; medians of ${ROUNDS}\n`,
);

if (peers) {
  const file = join(peers, "workload.toml");
  const [ours, simcore, oursInBrowser, js] = await interleaved([
    () => native(file),
    () => nativePeer(peers, "simcore"),
    () => whilePaused((page) => inBrowser(page, file)),
    () => whilePaused((page) => browserPeer(page, peers)),
  ]);
  const times = (/** @type {Timing[]} */ ...[a, b]) => (a.opsPerSecond / b.opsPerSecond).toFixed(2);
  console.log(`native    ${show(ours)}   simcore ${show(simcore)}   ${times(ours, simcore)} times as fast`);
  console.log(
    `Chromium  ${show(oursInBrowser)}   js      ${show(js)}   ${times(oursInBrowser, js)} times as fast\n`,
  );
}

for (const name of readdirSync(inProject("bench/scenarios"))) {
  const file = inProject(`bench/scenarios/${name}`);
  const [ours, wasm] = await interleaved([
    () => native(file),
    () => whilePaused((page) => inBrowser(page, file)),
  ]);
  console.log(`${name.padEnd(31)} native ${show(ours)}   Chromium ${show(wasm)}`);
}

const known = inProject("crate-core/tests/search/known/whole-protocol.toml");
const stateright = execFileSync("cargo", [
  "bench",
  "--quiet",
  "--locked",
  "--package",
  "lookaside-core",
  "--bench",
  "search",
]);
console.log(`\n${String(stateright).trim()}, in ${timeProcess("check", known).megabytes.toFixed(0)} MB`);
const slowest = await whilePaused(slowestRace);
console.log(`Slowest named race in Chromium: ${slowest.name}, ${slowest.ms.toFixed(1)} ms`);

const { drift, frames, median, p95 } = await onPage("?scenario=steady-site", (page) => watch(browser, page));
console.log(`\nSteady site at 1x: simulated time is ${(100 * drift).toFixed(1)}% off the clock`);
console.log(
  `Main thread over ${frames} frames: median ${median.toFixed(1)} ms, 95th percentile ${p95.toFixed(1)} ms`,
);
console.log(`Wasm, JS and CSS: ${gzippedKilobytes().toFixed(0)} KB gzipped`);

await browser.close();
site.close();
