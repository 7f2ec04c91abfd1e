import { execFileSync } from "node:child_process";
import { cli } from "../scripts/browser.mjs";
import { expect, test } from "./fixtures.js";

const lookaside = (...words: string[]) => execFileSync(cli, words, { encoding: "utf8" });

test("every built-in scenario gives the same report, digest and all, natively and in Chromium", async ({
  app,
  page,
}) => {
  await app.open();
  await app.press("Pause");
  const names = lookaside("list").match(/^\S+/gm) ?? [];
  expect(names.length).toBeGreaterThan(5);
  for (const name of names) {
    const inBrowser = await page.evaluate((text) => wasmBindings.run(text), lookaside("show", name));
    expect(inBrowser, name).toBe(lookaside("run", name, "--json").trim());
  }
});
