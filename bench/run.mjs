// The benchmark behind `./x bench [PEERS FOLDER] [--only PART]`. docs/speed.md gives its method and latest figures.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { chromium } from "@playwright/test";
import { inProject, launchOptions, serveSite } from "../scripts/browser.mjs";
import {
  browserPeer,
  inBrowser,
  inProcess,
  median,
  NATIVE,
  NPM,
  nativePeer,
  slowestRace,
  timeInPage,
  timeProcess,
} from "./engine.mjs";
import { features } from "./features.mjs";
import {
  CODE,
  gzippedKilobytes,
  gzippedSite,
  instrument,
  longArticle,
  megabytes,
  throttled,
  watch,
} from "./page.mjs";
import { rewind, seek } from "./rewind.mjs";
import { besideSpin } from "./spin.mjs";

/** @typedef {import("./engine.mjs").Timing} Timing */

const {
  positionals: [peers],
  values: { only },
} = parseArgs({ allowPositionals: true, options: { only: { type: "string" } } });
const site = await serveSite(gzippedSite());
const browser = await chromium.launch(launchOptions);

async function newPage() {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(instrument);
  return page;
}

/**
 * @template T
 * @param {string} query
 * @param {(page: import("@playwright/test").Page) => Promise<T>} measure
 */
async function onPage(query, measure) {
  const page = await newPage();
  await page.goto(site.url + query);
  await page.waitForFunction("seen.drawnAt");
  return measure(page).finally(() => page.close());
}

/**
 * @template T
 * @param {(page: import("@playwright/test").Page) => Promise<T>} measure
 */
const whilePaused = (measure) => onPage("?autoplay=false", measure);

/**
 * Runs the contenders in turn, round after round, and gives the median of each.
 * @param {number} rounds
 * @param {(() => Timing | Promise<Timing>)[]} contenders
 */
async function interleaved(rounds, contenders) {
  /** @type {Timing[][]} */
  const timings = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, time] of contenders.entries()) timings[index].push(await time());
  }
  return timings.map((all) => all.sort((a, b) => a.opsPerSecond - b.opsPerSecond)[rounds >> 1]);
}

/** @param {Timing} timing */
const show = ({ opsPerSecond, megabytes }) =>
  `${(opsPerSecond / 1e6).toFixed(2).padStart(6)}M ops/s${megabytes ? `${megabytes.toFixed(0).padStart(5)} MB` : ""}`;

/** @param {{ count: number, median: number, p95: number }} frames */
const showFrames = ({ count, median, p95 }) =>
  `${count} frames: median ${median.toFixed(1)} ms, 95th percentile ${p95.toFixed(1)} ms`;

/** @param {number} ms 0 if no task was long */
const showLongest = (ms) => `longest task ${ms ? ms.toFixed(0) : "under 50"} ms`;

async function besidePeers() {
  if (!peers) return;
  const file = join(peers, "workload.toml");
  const [ours, simcore, oursInBrowser, js] = await interleaved(5, [
    () => inProcess(NATIVE, file),
    () => nativePeer(peers, "simcore"),
    () => whilePaused((page) => inBrowser(page, file)),
    () => whilePaused((page) => browserPeer(page, peers)),
  ]);
  const times = (/** @type {Timing[]} */ ...[a, b]) => (a.opsPerSecond / b.opsPerSecond).toFixed(2);
  console.log(`native    ${show(ours)}   simcore ${show(simcore)}   ${times(ours, simcore)} times as fast`);
  console.log(
    `Chromium  ${show(oursInBrowser)}   js      ${show(js)}   ${times(oursInBrowser, js)} times as fast`,
  );
}

async function loads() {
  console.log(
    "Natively, in Chromium and with the npm package. In brackets, the cost of a call against workload.toml's",
  );
  const names = [...new Set(["workload.toml", ...readdirSync(inProject("bench/scenarios"))])];
  const ways = (/** @type {string} */ file) => [
    () => inProcess(NATIVE, file),
    () => whilePaused((page) => inBrowser(page, file)),
    () => inProcess(NPM, file),
  ];
  // Each round has every scenario, so that a slow minute does not fall on one alone.
  const all = await interleaved(
    3,
    names.flatMap((name) => ways(inProject(`bench/scenarios/${name}`))),
  );
  for (const [row, name] of names.entries()) {
    const cell = (/** @type {Timing} */ it, /** @type {number} */ way) =>
      `${show(it)} (${(Number(it.nanosPerCall) / Number(all[way].nanosPerCall)).toFixed(1)})`;
    console.log(
      name.padEnd(31) +
        all
          .slice(3 * row, 3 * row + 3)
          .map(cell)
          .join("  "),
    );
  }
  const workload = inProject("bench/scenarios/workload.toml");
  const [short, long] = ["20s", "200s"].map((time) =>
    timeProcess(NATIVE, "run", workload, "--set", `duration=${time}`),
  );
  console.log(
    `Ten times the duration: ${(long.seconds / short.seconds).toFixed(1)} times as long, in ${long.megabytes.toFixed(0)} MB against ${short.megabytes.toFixed(0)}`,
  );
}

async function search() {
  const races = readdirSync(inProject("bench/races")).map((name) => inProject(`bench/races/${name}`));
  console.log("Elapsed seconds natively, by the script's `check` in Chromium, and with the npm command");
  for (const file of [...races, inProject("crate-core/tests/search/known/whole-protocol.toml")]) {
    const native = median(() => timeProcess(NATIVE, "check", file, "--json"));
    const { complete, states } = JSON.parse(native.output);
    const inPage = await whilePaused((page) => timeInPage(page, "check", file));
    const npm = median(() => timeProcess(NPM, "check", file, "--json"));
    const times = [native.elapsedMs / 1000, inPage.seconds, npm.elapsedMs / 1000].map((it) => it.toFixed(2));
    const extent = `${states} states${complete ? "" : ", incomplete"}, ${native.megabytes.toFixed(0)} MB, ${native.seconds.toFixed(2)} s of CPU`;
    console.log(`${basename(file).padEnd(34)}${times.join("  ")}  ${extent}`);
  }
  for (const readers of peers ? [4, 5, 6] : []) {
    const { ours, spin } = besideSpin(String(peers), readers);
    console.log(
      `${readers} readers and 2 writers: ${ours.toFixed(2)} s, SPIN ${spin.toFixed(2)} s, ${(spin / ours).toFixed(0)} times as fast`,
    );
  }
  const slowest = await whilePaused(slowestRace);
  console.log(`Slowest named race in Chromium: ${slowest.name}, ${slowest.ms.toFixed(1)} ms`);
}

async function playing() {
  for (const name of ["steady-site", "production-scale", "sudden-popularity"]) {
    await onPage(`?scenario=${name}`, async (page) => {
      const watched = await watch(page);
      await seek(page, 60);
      const longest = Number(await page.evaluate("seen.longestTask"));
      console.log(
        `${name} at 1x: ${(100 * watched.drift).toFixed(1)}% off the clock. ${showFrames(watched)}. After a minute: ${(await megabytes(page)).toFixed(0)} MB, ${showLongest(longest)}`,
      );
    });
  }
  for (const [query, seconds] of Object.entries({ "": 0, "?scenario=steady-site": 20 })) {
    const page = await newPage();
    const { paintedAt, drawnAt, longestTask } = await throttled(page, site.url + query, seconds);
    console.log(
      `/${query}, at 10 Mbit/s with the CPU throttled 4 times: painted after ${paintedAt.toFixed(0)} ms, drawn after ${drawnAt.toFixed(0)} ms${seconds ? `, ${showLongest(longestTask)}` : ""}`,
    );
    await page.close();
  }
  const page = await newPage();
  const { figures, memory } = await longArticle(page, site.url);
  console.log(`An article of ${figures} figures: ${memory.toFixed(0)} MB`);
  await page.close();
  const code = gzippedKilobytes(...CODE);
  const fonts = gzippedKilobytes("embed/fonts/inter.woff2", "embed/fonts/jetbrains-mono.woff2");
  console.log(`The page, gzipped: ${code.toFixed(0)} KB, and ${fonts.toFixed(0)} KB of fonts`);
}

async function rewinding() {
  await onPage("?scenario=steady-site", async (page) => {
    const { scrubbing, forks, memory } = await rewind(page);
    console.log(
      `steady-site with a twin, after ten minutes, in ${memory.toFixed(0)} MB. Scrubbing, ${showFrames(scrubbing)}`,
    );
    console.log(
      `${forks.length} forks resume after ${forks[forks.length >> 1].toFixed(0)} ms at the median, and ${forks.at(-1)?.toFixed(0)} ms at worst`,
    );
    await seek(page, 3_600);
    console.log(`After an hour: ${(await megabytes(page)).toFixed(0)} MB`);
  });
}

async function everyFeature() {
  console.log("Milliseconds".padEnd(60) + ["native", "page", "npm"].map((it) => it.padStart(8)).join(""));
  for (const { name, words = [], query = "?autoplay=false", inPage } of await features(onPage)) {
    const cells = [];
    for (const time of [
      words.length > 0 && (() => timeProcess(NATIVE, ...words).elapsedMs),
      () => onPage(query, inPage),
      words.length > 0 && (() => timeProcess(NPM, ...words).elapsedMs),
    ]) {
      const times = time ? [await time(), await time(), await time()].sort((a, b) => a - b) : [];
      cells.push((times[1]?.toFixed(0) ?? "").padStart(8));
    }
    console.log(name.padEnd(60) + cells.join(""));
  }
}

console.log(`${cpus()[0].model}, ${cpus().length} cores, Chromium ${browser.version()}`);
for (const [name, part] of Object.entries({
  peers: besidePeers,
  loads,
  search,
  playing,
  rewinding,
  features: everyFeature,
})) {
  if (only && only !== name) continue;
  console.log();
  await part();
}

await browser.close();
site.close();
