import { execFileSync } from "node:child_process";
import { cli } from "../scripts/browser.mjs";
import { expect, test } from "./fixtures.js";

const lookaside = (...words: string[]) => execFileSync(cli, words, { encoding: "utf8" });

for (const [command, group] of [
  ["run", 0],
  ["check", 1],
] as const) {
  test(`\`${command}\` gives the same JSON natively and in Chromium, for every built-in`, async ({
    app,
    page,
  }) => {
    await app.open();
    await app.press("Pause");
    const names =
      lookaside("list")
        .split("\n\n")
        [group].match(/(?<=^ {2})\S+/gm) ?? [];
    expect(names.length).toBeGreaterThan(5);
    for (const name of names) {
      const inBrowser = await page.evaluate(({ command, text }) => wasmBindings[command](text), {
        command,
        text: lookaside("show", name),
      });
      expect(inBrowser, name).toBe(lookaside(command, name, "--json").trim());
    }
  });
}
