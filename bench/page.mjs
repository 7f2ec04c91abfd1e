// Measures the page itself: its frames, its clock and its size.
import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { inProject } from "../scripts/browser.mjs";

/** @typedef {{ name: string, pid: number, tid: number, ts: number, dur?: number }} TraceEvent */

const WATCHED_SECONDS = 20;

/**
 * A frame's cost is every task of the main thread from one animation frame to the next: the engine,
 * rendering, style, layout and paint.
 * @param {TraceEvent[]} events
 * @returns {number[]} milliseconds, sorted
 */
function frameCosts(events) {
  const fired = events.filter((event) => event.name === "FireAnimationFrame");
  const onMainThread = (/** @type {TraceEvent} */ { pid, tid }) =>
    pid === fired[0].pid && tid === fired[0].tid;
  const tasks = events.filter((event) => event.name === "RunTask" && onMainThread(event));
  const costs = [];
  for (const { ts, dur = 0 } of tasks.sort((a, b) => a.ts - b.ts)) {
    if (fired.some((frame) => ts <= frame.ts && frame.ts <= ts + dur)) costs.push(0);
    if (costs.length > 0) costs[costs.length - 1] += dur / 1000;
  }
  return costs.sort((a, b) => a - b);
}

/**
 * @param {import("@playwright/test").Browser} browser
 * @param {import("@playwright/test").Page} page one that is playing at 1x
 */
export async function watch(browser, page) {
  // The clock's text is read as it changes, so that its age adds no error.
  const readClock = () =>
    page.locator("time").evaluate(
      (clock) =>
        /** @type {Promise<number[]>} */ (
          new Promise((resolve) => {
            const read = () => [
              Number(clock.getAttribute("datetime")?.slice(2, -1)),
              performance.now() / 1000,
            ];
            new MutationObserver(() => resolve(read())).observe(clock, { attributes: true });
          })
        ),
    );
  const categories = ["devtools.timeline", "disabled-by-default-devtools.timeline"];
  await browser.startTracing(page, { categories });
  const before = await readClock();
  await page.waitForTimeout(WATCHED_SECONDS * 1000);
  const after = await readClock();
  const costs = frameCosts(JSON.parse(String(await browser.stopTracing())).traceEvents);
  return {
    drift: (after[0] - before[0]) / (after[1] - before[1]) - 1,
    frames: costs.length,
    median: costs[Math.floor(costs.length * 0.5)],
    p95: costs[Math.floor(costs.length * 0.95)],
  };
}

/** The wasm, JS and CSS in `dist/`. */
export function gzippedKilobytes() {
  const files = readdirSync(inProject("dist")).filter((name) => /\.(wasm|js|css)$/.test(name));
  return (
    files.reduce((sum, name) => sum + gzipSync(readFileSync(inProject(`dist/${name}`))).length, 0) / 1000
  );
}
