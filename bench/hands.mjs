// Works the page's own controls, and times how long it takes to answer.

/** @typedef {import("@playwright/test").Page} Page */

/** @type {(page: Page, name: string | RegExp) => import("@playwright/test").Locator} */
export const button = (page, name) => page.getByRole("button", { name, exact: true });

/** @type {(page: Page, name: string) => Promise<void>} */
export async function tool(page, name) {
  await button(page, "Tools").click();
  await button(page, name).click();
}

/**
 * Milliseconds from the start of loading until the end of the first frame that has this element.
 * @param {Page} page
 * @param {string} selector
 * @param {RegExp} text
 */
export function shown(page, selector, text = /^/) {
  return page.evaluate(
    async ({ selector, text }) => {
      const found = () => document.querySelector("lookaside-sim")?.shadowRoot?.querySelector(selector);
      const limit = performance.now() + 180_000;
      do if ((await new Promise(requestAnimationFrame)) > limit) throw new Error(`no ${selector} is shown`);
      while (!found() || !text.test(found()?.textContent ?? ""));
      await new Promise((resolve) => setTimeout(resolve));
      return performance.now();
    },
    { selector, text },
  );
}

/**
 * From the last press, key or file of `ask` until the answer is on screen.
 * @param {Page} page
 * @param {() => Promise<unknown>} ask
 * @param {string} selector
 * @param {RegExp} [text]
 */
export async function answer(page, ask, selector, text) {
  const [answeredAt] = await Promise.all([shown(page, selector, text), ask()]);
  const taken = answeredAt - Number(await page.evaluate("seen.askedAt"));
  if (taken < 0) throw new Error(`${selector} was shown before it was asked for`);
  return taken;
}

/**
 * Opens a dialog and saves a file from it. The time is that of both presses.
 * @param {Page} page
 * @param {string} dialog
 * @param {string} name
 */
export async function saving(page, dialog, name) {
  const opening = await answer(page, () => tool(page, dialog), "dialog");
  await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return opening + Number(await page.evaluate("performance.now() - seen.askedAt"));
}

/** @type {(page: Page, path: string) => Promise<void>} */
export async function pick(page, path) {
  await tool(page, "Edit");
  await page.getByLabel("Open a file").setInputFiles(path);
}

/** @param {Page} page */
export async function link(page) {
  await button(page, "Share").click();
  return page.getByRole("textbox", { name: "Link" }).inputValue();
}
