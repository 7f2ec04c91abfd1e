import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { inProject } from "../scripts/browser.mjs";
import { countWorkers, sweep, usefulWorkers } from "./crew.js";
import { App, lookaside } from "./fixtures.js";
import { SCRIPT, test } from "./hosts.js";

const client = (cluster: string, does: string) => `{ in = "${cluster}", does = [${does}] }`;
const LARGE_RACE = `format = 1
topology = { regions = 2, clusters = 2 }
explore.clients = [${client("B1", '"write", "read"')}, ${client("A1", '"write"')}, ${client("B2", '"read"')}]`;

test("a sweep has a worker for each core, on a site and from a disk, and the same outcome with none", async ({
  page,
  host,
}) => {
  const query = "?scenario=hundred-keys&autoplay=false";
  await page.addInitScript(countWorkers);
  const site = `${host.url}course/week-9/`;
  await page.goto(site + query);
  const cores = await page.evaluate(() => navigator.hardwareConcurrency);
  const outcome = await sweep(page);
  expect(await usefulWorkers(page)).toBeGreaterThanOrEqual(Math.min(2, cores));
  await expect.poll(() => page.workers().length).toBe(0);

  await page.goto(pathToFileURL(inProject("dist/lookaside.html")) + query);
  expect(await sweep(page)).toEqual(outcome);
  expect(await usefulWorkers(page)).toBeGreaterThanOrEqual(Math.min(2, cores));

  await page.addInitScript("delete window.Worker");
  await page.goto(site + query);
  expect(await sweep(page)).toEqual(outcome);
});

for (const workers of ["'self'", "'none'"]) {
  test(`a large search finishes where workers may come from ${workers}`, async ({ page, host }) => {
    await page.addInitScript(countWorkers);
    host.put("large.toml", LARGE_RACE);
    await page.goto(
      host.page(`<meta http-equiv="Content-Security-Policy" content="worker-src ${workers}">
        ${SCRIPT}<lookaside-sim src="large.toml"></lookaside-sim>`),
    );
    await page.getByRole("button", { name: "Check every schedule" }).click();
    await expect(page.getByText("states searched (all of them)")).toBeVisible({ timeout: 60_000 });
    await expect(page.getByRole("listitem", { name: "Stuck stale value: not with" })).toBeVisible();
    expect(await usefulWorkers(page)).toBe(workers === "'self'" ? 1 : 0);
  });
}

/** Runs in a worker, and logs each task that it finishes from then on. */
function logEndings() {
  const post = postMessage;
  Object.assign(self, {
    postMessage(news: { isFinal: boolean }) {
      if (news.isFinal) console.log("ended");
      post(news);
    },
  });
}

test("one search is shared among workers, on a site and from a disk, and finds what one thread does", async ({
  page,
  host,
}) => {
  test.skip(navigator.hardwareConcurrency < 2, "there is one core");
  const file = inProject("bench/races/default-site.toml");
  const { states } = JSON.parse(lookaside("check", file, "--json"));
  let endings = 0;
  page.on("console", (message) => (endings += Number(message.text() === "ended")));
  page.on("worker", (worker) => worker.evaluate(logEndings).catch(() => {}));
  for (const site of [`${host.url}course/week-9/`, pathToFileURL(inProject("dist/lookaside.html")).href]) {
    endings = 0;
    const app = new App(page, site);
    await app.openPaused();
    await app.pick(readFileSync(file));
    await expect(app.sentence).toHaveText("Your own race.");
    await app.press("Check every schedule");
    await expect(page.getByText(`${states.toLocaleString("en")} states searched (all`)).toBeVisible({
      timeout: 60_000,
    });
    expect(endings, "the search is one task, and the rest are its chunks").toBeGreaterThan(10);
  }
});
