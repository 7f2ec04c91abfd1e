import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { inProject } from "../scripts/browser.mjs";
import { lookaside } from "./fixtures.js";
import { test as base, SCRIPT } from "./hosts.js";
import { Browser } from "./webdriver.js";

const PLACES = [
  { query: "", press: ["Write photo"], part: ".rows [part=photo]", says: "v1" },
  { query: "?scenario=one-cluster", press: ["Fail a server"], part: ".sentence", says: "is down" },
  { query: "?race=stale-set", press: ["Back"], part: ".app", says: "Step 4 of 5" },
  { query: "?scenario=overcount", press: ["Evict the total"], part: ".timeline", says: "Evict" },
  {
    query: "?lesson=failure",
    press: ["It doubles", "Fail a server"],
    part: ".app",
    says: "The answer: It grows",
  },
  { query: "?scenario=hundred-keys", press: ["Tools", "Sweep"], part: "dialog", says: "Save as CSV" },
];

const test = base.extend<{ other: Browser }>({
  other: async ({ browserName: _ }, use) => {
    const browser = new Browser();
    await use(browser);
    await browser.quit();
  },
});

/** The digest of the run on screen, as this browser and as the command line work it out. */
async function expectSameDigest(browser: Browser): Promise<void> {
  const link = await browser.call(() => document.querySelector("lookaside-sim")?.link() ?? "");
  const digest = await browser.call(async (link) => {
    const script = document.querySelector<HTMLScriptElement>("script[src]")?.src ?? "";
    return (await (await import(script)).run(link)).digest;
  }, link);
  expect(digest).toBe(JSON.parse(lookaside("run", link, "--json")).digest);
}

for (const engine of ["Firefox", "WebKit"] as const) {
  test.describe(engine, () => {
    test.skip(engine === "WebKit" && process.platform !== "linux", "WebKitGTK is for Linux");
    test.beforeEach(({ other }) => other.start(engine));

    test("each view, a lesson and a sweep answer a button", async ({ other, host }) => {
      for (const { query, press, part, says } of PLACES) {
        await other.open(`${host.url}course/week-9/${query}`);
        for (const name of press) await other.press(name);
        await expect.poll(() => other.says(part), { message: query, timeout: 60_000 }).toContain(says);
      }
    });

    test("the Tools menu is not stretched", async ({ other, host }) => {
      await other.open(`${host.url}course/week-9/`);
      await other.press("Tools");
      const height = await other.call(
        () =>
          document.querySelector("lookaside-sim")?.shadowRoot?.querySelector(":popover-open")?.clientHeight,
      );
      expect(height).toBeLessThan(300);
    });

    test("an embed answers a button, and its run has the command line's digest", async ({ other, host }) => {
      await other.open(host.page(`${SCRIPT}<lookaside-sim scenario="one-cluster" autoplay></lookaside-sim>`));
      await other.press("Fail a server");
      await expect.poll(() => other.says(".sentence")).toContain("is down");
      await expectSameDigest(other);
    });

    test("a search that workers share sees the command line's states", async ({ other, host }) => {
      const file = inProject("bench/races/twelve-clusters.toml");
      const { states } = JSON.parse(lookaside("check", file, "--json"));
      host.put("large.toml", readFileSync(file, "utf8"));
      await other.open(host.page(`${SCRIPT}<lookaside-sim src="large.toml"></lookaside-sim>`));
      await other.press("Check every schedule");
      await expect
        .poll(() => other.says(".states"), { timeout: 60_000 })
        .toContain(`${states.toLocaleString("en")} states searched (all`);
    });

    test("the one file answers a button, from a disk", async ({ other }) => {
      await other.open(`${pathToFileURL(inProject("dist/lookaside.html"))}?scenario=one-cluster`);
      await other.press("Fail a server");
      await expect.poll(() => other.says(".sentence")).toContain("is down");
    });

    test("runs and searches give the command line's JSON", async ({ other, host }) => {
      await other.open(host.page(""));
      for (const [command, name] of [
        ["run", "collapse"],
        ["run", "steady-site"],
        ["run", "overcount"],
        ["check", "cold-copy"],
      ]) {
        const json = await other.call(
          async (script, command, name) => JSON.stringify(await (await import(script))[command](name)),
          `${host.url}course/week-9/embed/lookaside.js`,
          command,
          name,
        );
        expect(JSON.parse(json), name).toEqual(JSON.parse(lookaside(command, name, "--json")));
      }
    });
  });
}
