// Every feature that is not a plain run or search, on a small input and a large one.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { inProject } from "../scripts/browser.mjs";
import { classOf } from "./class.mjs";
import { NATIVE, timeProcess } from "./engine.mjs";
import { answer, button, link, pick, saving, shown, tool } from "./hands.mjs";
import { fork, seek } from "./rewind.mjs";

/** @typedef {import("@playwright/test").Page} Page */
/**
 * @typedef {object} Feature
 * @property {string} name
 * @property {string[]} [words] for the command line, and for the npm package if it has that command
 * @property {string} [query] what the page opens with
 * @property {(page: Page) => Promise<number>} inPage gives milliseconds
 */

const folder = mkdtempSync(join(tmpdir(), "lookaside-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const LARGE_SEARCHES = ["crate-core/tests/search/known/whole-protocol.toml", "bench/races/default-site.toml"];

/** @param {number} events of 50 bytes each */
function fileOf(events) {
  const path = join(folder, `${events}.toml`);
  const lines = Array.from(
    { length: events },
    (_, n) => `{ at = "${n}s", do = "write", key = ${1 + ((n * 7919) % 1e5)} },`,
  );
  writeFileSync(path, `format = 1\ntitle = "Mine"\nduration = "100ms"\nevent = [\n${lines.join("\n")}\n]\n`);
  return path;
}

/**
 * @param {number} events
 * @param {<T>(query: string, work: (page: Page) => Promise<T>) => Promise<T>} onPage
 * @returns {Promise<Feature[]>}
 */
async function withFile(events, onPage) {
  const [path, size] = [fileOf(events), `${events.toLocaleString("en")} events`];
  const open = (/** @type {Page} */ page) => answer(page, () => pick(page, path), ".pins li");
  const address = await onPage("?autoplay=false", async (page) => {
    await open(page);
    await seek(page, 0.2);
    return link(page);
  });
  return [
    { name: `Open a file of ${size}`, words: ["run", path], inPage: open },
    {
      name: "  Make its link",
      inPage: (page) => open(page).then(() => answer(page, () => button(page, "Share").click(), "dialog")),
    },
    {
      name: "  Open its link",
      words: ["run", address],
      query: new URL(address).hash,
      inPage: (page) => shown(page, ".pins li"),
    },
  ];
}

/**
 * @param {number} lines
 * @returns {Feature}
 */
const editing = (lines) => ({
  name: `Type a key in a file of ${lines.toLocaleString("en")} events`,
  async inPage(page) {
    await answer(page, () => pick(page, fileOf(lines)), ".pins li");
    await tool(page, "Edit");
    await page.getByRole("textbox", { name: "The scenario as TOML" }).focus();
    return answer(page, () => page.keyboard.press("!"), "dialog .error", /line/);
  },
});

/**
 * @param {string} scenario
 * @param {number} second
 * @returns {Feature[]}
 */
function inRun(scenario, second) {
  /** @type {[string, (page: Page) => Promise<number>, string[]?][]} */
  const deeds = [
    ["Fail a server", (page) => answer(page, () => button(page, "Fail a server").click(), ".pins li")],
    ["Add a cluster", (page) => answer(page, () => button(page, "Add cold cluster").click(), ".pins li")],
    ["Start a twin", (page) => answer(page, () => button(page, /^Compare with/).click(), ".twin-value")],
    ["Why?", (page) => answer(page, () => button(page, "Why?").first().click(), "dialog .sequence")],
    ["Fork 2 s back", (page) => fork(page, second - 2)],
    ["Export a picture", (page) => saving(page, "Export", "Save as PNG")],
    [
      "Export the series",
      (page) => saving(page, "Export", "Save the series as CSV"),
      ["run", scenario, "--csv", "--set", `duration=${second}s`],
    ],
  ];
  return deeds.map(([name, deed, words]) => ({
    name: `${name}, ${second} s into ${scenario}`,
    words,
    query: `?scenario=${scenario}&autoplay=false`,
    inPage: (page) => seek(page, second).then(() => deed(page)),
  }));
}

/** @type {(name: string) => Feature} */
const sweeping = (name) => ({
  name: `Sweep ${name}`,
  words: ["sweep", name, "--seeds", "3"],
  query: `?scenario=${name}`,
  inPage: (page) => answer(page, () => tool(page, "Sweep"), "dialog .plots:not(:has(progress))"),
});

/**
 * Its slowest step, from the turn of the page.
 * @type {(name: string) => Feature}
 */
const learning = (name) => ({
  name: `Rehearse ${name}, or open its slowest step`,
  words: ["rehearse", name],
  query: `?lesson=${name}`,
  async inPage(page) {
    const times = [await shown(page, ".guide")];
    for (let step = 2; step <= (await page.locator(".dots button").count()); step++) {
      const ready = `.app:has(.dots > :nth-child(${step})[aria-current]):not(:has(progress))`;
      times.push(await answer(page, () => button(page, `Step ${step}`).click(), ready));
    }
    return Math.max(...times.slice(1));
  },
});

/** @type {(assignment: string, students: number) => Feature} */
function marking(assignment, students) {
  const handIns = classOf(assignment, students, join(folder, `${assignment}-${students}`));
  return {
    name: `Mark ${students} hand-ins of ${assignment}`,
    words: ["mark", assignment, handIns, "--csv"],
    query: "?view=mark",
    async inPage(page) {
      await page.getByRole("combobox", { name: "Built-in" }).selectOption(assignment);
      return answer(
        page,
        () => page.getByLabel("Choose a folder").setInputFiles(handIns),
        ".gradebook table",
      );
    },
  };
}

/** @type {(file: string) => Feature} */
const checking = (file) => ({
  name: `Check ${basename(file)}`,
  words: ["check", inProject(file)],
  async inPage(page) {
    await pick(page, inProject(file));
    return answer(page, () => button(page, "Check every schedule").click(), ".states", /all of them/);
  },
});

/** @type {(race: string) => Feature} */
const breaking = (race) => ({
  name: `Try to break the fix of ${race}`,
  query: `?race=${race}`,
  async inPage(page) {
    await page.getByRole("switch", { name: "Fix it with" }).click();
    return answer(page, () => button(page, "Try to break it").click(), ".attack", /./);
  },
});

/**
 * @param {Parameters<typeof withFile>[1]} onPage
 * @returns {Promise<Feature[]>}
 */
export async function features(onPage) {
  const marked = await onPage("?race=cold-copy", link);
  const lessons =
    timeProcess(NATIVE, "list")
      .output.split("\n\n")[2]
      .match(/(?<=^ {2})\S+/gm) ?? [];
  return [
    ...(await withFile(3, onPage)),
    // Any more, and the link would not fit in a command line.
    ...(await withFile(10_000, onPage)),
    ...[3, 9_000].map(editing),
    ...inRun("steady-site", 60),
    ...inRun("production-scale", 60),
    ...["hundred-keys", "incast"].map(sweeping),
    ...lessons.filter((name) => !name.startsWith("lecture")).map(learning),
    marking("homework-memcache", 5),
    marking("homework-memcache", 200),
    marking("homework-counters", 200),
    {
      name: "Mark a race's link",
      words: ["check", marked],
      query: new URL(marked).hash,
      inPage: (page) => shown(page, ".outcome"),
    },
    {
      name: "Take back a step of a race",
      query: "?race=cold-copy",
      async inPage(page) {
        const steps = await page
          .getByRole("list", { name: /^Steps/ })
          .getByRole("listitem")
          .count();
        return answer(
          page,
          () => button(page, "Back").click(),
          `.sequence li:last-child:nth-child(${steps - 1})`,
        );
      },
    },
    ...["stale-set", "cold-copy", "lost-update"].map(breaking),
    ...LARGE_SEARCHES.map(checking),
    {
      name: "List the lessons",
      words: ["list"],
      inPage: (page) => answer(page, () => button(page, "Lessons").click(), ".shelf"),
    },
    {
      name: "Write an embed's snippet",
      inPage: (page) => answer(page, () => tool(page, "Embed"), "dialog"),
    },
  ];
}
