import { expect, test } from "./fixtures.js";

test("flipping an experiment's choice changes its answer", async ({ app, page }) => {
  await app.openPaused();
  await app.choose("Partition or replicate?");
  await app.step(3);
  expect(await app.value("Busiest server")).toBeGreaterThan(1.2);
  await page.getByRole("combobox", { name: "Layout" }).selectOption("Replicated");
  await app.step(3);
  expect(await app.value("Busiest server")).toBeLessThan(0.6);
  await expect(app.sentence).toContainText("Layout (Replicated)");
});

test("a sweep draws the U-curve, and then whatever is typed", async ({ app, page }) => {
  await app.open("?scenario=incast");
  await app.press("Sweep");
  const outcomes = page.getByRole("list", { name: "Outcomes" }).getByRole("listitem");
  await expect(outcomes).toHaveCount(8, { timeout: 25_000 });
  const times = (await outcomes.allTextContents()).map((line) => Number(/p95 ([\d.]+) ms/.exec(line)?.[1]));
  expect(Math.min(times[0] ?? 0, times[7] ?? 0)).toBeGreaterThan(5 * Math.min(...times));
  await expect(page.locator(".plots svg").first()).toBeVisible();

  await page.getByRole("textbox", { name: "Vary" }).fill("load.rat=1,2");
  await app.press("Run");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("load.rate");
  await page.getByRole("textbox", { name: "Vary" }).fill("load.fan_out=20,50");
  await app.press("Run");
  await expect(outcomes).toHaveCount(2);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("less locality makes partitioned users wait", async ({ app, page }) => {
  await app.openPaused("?scenario=partitioned-users");
  await app.step(2);
  expect(await app.value("Read time")).toBeLessThan(3);
  await page.getByRole("slider", { name: "Locality" }).press("Home");
  await app.step(3);
  expect(await app.value("Read time")).toBeGreaterThan(30);
});
