import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "./fixtures.js";

test("a server can be inspected and failed by keyboard alone", async ({ app, page }) => {
  await app.open("?scenario=one-cluster");
  await app.button(/^Cluster A1/).focus();
  for (const key of ["Tab", "ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("dialog", { name: "Cache server A1.3" })).toContainText("Gets a second");
  for (const key of ["Tab", "Tab", "Enter", "Escape"]) await page.keyboard.press(key);
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(app.button("Cache server A1.3, down")).toBeFocused();
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`the ${colorScheme} theme follows the system and passes axe`, async ({ app, page }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await app.open("?scenario=cold-cluster");
    await app.step(5);
    await app.button(/^Cluster A3/).press("Enter");
    await expect(page.locator(".app")).toHaveAttribute("data-theme", colorScheme);
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
    for (const view of ["Races", "Counters"]) {
      await app.press(view);
      expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
    }
    await app.press(/ theme$/);
    await expect(page.locator(".app")).not.toHaveAttribute("data-theme", colorScheme);
  });
}

test("at 360 px nothing scrolls sideways, and the values pick the chart", async ({ app, page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await app.open();
  for (const stage of ["One cache", "A cluster", "A region", "The world"]) {
    await app.press(stage);
    await app.step(1);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
  await expect(app.button("Play")).toBeInViewport();
  await expect(page.getByRole("figure", { name: "DB load" })).toBeHidden();
  await app.press(/^DB load/);
  await expect(page.getByRole("figure", { name: "DB load" })).toBeVisible();
  await app.press("Races");
  await page.getByRole("combobox", { name: "Race" }).selectOption("Evicted marker");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await app.press("Counters");
  await app.step(1);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test("a second app on the page runs on its own", async ({ app, page }) => {
  await app.open();
  await page.evaluate(() =>
    wasmBindings.mount(document.body.appendChild(document.createElement("div")), "one-region"),
  );
  await app.press("Add cold cluster");
  await expect(app.sentence).toHaveText([/^All is well/, /^A3 is cold/]);
});
