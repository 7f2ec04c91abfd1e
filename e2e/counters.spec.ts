import { expect, test } from "./fixtures.js";

test("one hot entity drops increments, and more shards stop that", async ({ app, page }) => {
  await app.openPaused();
  await app.press("Counters");
  await app.step(3);
  await expect(app.sentence).toHaveText(/^1 shard is not enough: of \d+ increments a second, 1\d commit/);
  await page.getByRole("slider", { name: "Shards" }).press("End");
  await app.step(3);
  await expect(app.sentence).toHaveText(/^1,000 shards keep up: .* 0 are dropped/);
  await expect(page.getByRole("img", { name: "1000 shards" })).toBeVisible();
  await app.flip("One parent");
  await app.step(3);
  await expect(app.sentence).toContainText("One parent makes one entity group");
});

test("an increment reaches the true total first and the query's later, and a burst conflicts", async ({
  app,
  page,
}) => {
  await app.openPaused("?scenario=stale-total");
  await app.step(0.1);
  await page.getByRole("slider", { name: "Increment rate" }).press("Home");
  await app.step(3);
  const [truth, query] = [page.locator(".total").nth(0), page.locator(".total").nth(1)];
  const before = Number(await truth.locator(".huge").innerText());
  await app.press("Increment");
  await app.step(0.5);
  await expect(truth.locator(".huge")).toHaveText(String(before + 1));
  await expect(query).toContainText("1 behind");
  await app.step(2);
  await expect(query.locator(".huge")).toHaveText(String(before + 1));
  await app.press("Burst of 100");
  await app.step(0.5);
  await expect(app.sentence).toContainText("8 shards are not enough");
});

test("adaptive shards answer sudden popularity", async ({ app }) => {
  await app.openPaused("?scenario=sudden-popularity");
  await app.step(15);
  expect(await app.value("Shards")).toBeGreaterThan(200);
  await expect(app.sentence).toContainText("shards keep up");
});

test("an eviction wipes the overcount, and the fix keeps it away", async ({ app, page }) => {
  await app.openPaused("?scenario=overcount");
  await app.step(5);
  await expect(app.sentence).toHaveText(/the cached total is \d+ ahead/);
  await app.press("Evict the total");
  await expect(page.locator(".total").nth(2)).toContainText("none");
  await app.press("Try incr after the commit");
  await app.step(5);
  await expect(page.getByRole("combobox", { name: "Cached total" })).toHaveValue("atomic incr");
  await expect(app.sentence).not.toContainText("ahead");
});

test("a counter's race is stepped by hand, and runs under load in the Counters view", async ({
  app,
  page,
}) => {
  await app.open("?race=lost-update");
  await expect(page.locator(".outcome")).toContainText("Lost update");
  await app.flip("Fix it with a transaction");
  await app.press("Start from step 0");
  for (const client of [1, 2, 1, 2, 1, 2, 1, 2]) await app.press(new RegExp(`^Client ${client} `));
  await expect(page.getByRole("list", { name: /^Steps/ })).toContainText("commit() gives conflict");
  await app.flip("Fix it with a transaction");
  await app.press("Run under load");
  await expect(app.sentence).toContainText("Puts overwrite each other");
});

test("a twin with the fix shows that readers get a better total", async ({ app, page }) => {
  await app.openPaused("?scenario=stale-total");
  await app.press(/^Compare with/);
  await app.seek(8);
  await expect(page.getByRole("figure", { name: "Readers' error" }).locator(".twin-value b")).toHaveText("0");
  expect(await app.value("Readers' error")).toBeGreaterThan(100);
});
