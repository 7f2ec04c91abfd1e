import { expect, lookaside, test } from "./fixtures.js";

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
      const inBrowser = await page.evaluate(
        async ({ module, command, text }) => JSON.stringify(await (await import(module))[command](text)),
        { module: "./embed/lookaside.js", command, text: lookaside("show", name) },
      );
      expect(inBrowser, name).toBe(JSON.stringify(JSON.parse(lookaside(command, name, "--json"))));
    }
  });
}
