import { execFileSync } from "node:child_process";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { cli, serveSite } from "../scripts/browser.mjs";

export const lookaside = (...words: string[]) =>
  execFileSync(cli, words, { encoding: "utf8", maxBuffer: 2 ** 28 });

/** The page, driven as a person drives it: by what its controls say. */
export class App {
  readonly sentence: Locator;

  constructor(
    readonly page: Page,
    readonly url: string,
  ) {
    this.sentence = page.locator(".sentence");
  }

  async open(query = ""): Promise<void> {
    await this.page.goto(this.url + query);
    await expect(this.sentence).toBeVisible();
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  press(name: string | RegExp): Promise<void> {
    return this.button(name).click();
  }

  flip(name: string): Promise<void> {
    return this.page.getByRole("switch", { name }).click();
  }

  async choose(scenario: string): Promise<void> {
    await this.page.getByRole("combobox", { name: "Scenario" }).selectOption(scenario);
  }

  /** Pauses and steps, so that what follows does not depend on the speed of the machine. */
  async step(seconds: number): Promise<void> {
    await this.button("Step").evaluate(async (step: HTMLElement, times) => {
      for (let pressed = 0; pressed < times; pressed++) step.click();
    }, seconds * 10);
  }

  /** The number at the head of a chart. */
  async value(chart: string): Promise<number> {
    const figure = this.page.getByRole("figure", { name: chart, exact: true });
    return Number.parseFloat(await figure.locator(".value").innerText());
  }

  /** Goes to a second, as a drag of the timeline's thumb would, and waits for any replay. */
  async seek(second: number): Promise<void> {
    await this.page.getByRole("slider", { name: "Time", exact: true }).fill(String(second));
    await expect(this.page.locator("time")).toHaveAttribute("datetime", `PT${second}S`);
    await expect(this.page.getByRole("progressbar")).toHaveCount(0);
  }

  /** Presses a button, and gives the path of the file that it saves. */
  async download(name: string): Promise<string> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.press(name)]);
    return download.path();
  }

  async link(): Promise<string> {
    await this.press("Share");
    const link = await this.page.getByRole("textbox", { name: "Link" }).inputValue();
    await this.page.keyboard.press("Escape");
    return link;
  }

  /** Opens a file with the editor's picker. */
  async pick(content: string | Buffer): Promise<void> {
    await this.press("Edit");
    const file = { name: "mine.toml", mimeType: "text/plain", buffer: Buffer.from(content) };
    await this.page.getByLabel("Open a file").setInputFiles(file);
  }

  /** The sentence, the heads of the charts, and all that the map says. */
  figures(): Promise<string[]> {
    return this.page.locator(".sentence, .chart figcaption, .map").allInnerTexts();
  }

  async seconds(): Promise<number> {
    return Number((await this.page.locator("time").getAttribute("datetime"))?.slice(2, -1));
  }
}

export const test = base.extend<{ app: App }, { site: string }>({
  site: [
    async ({ browserName: _ }, use) => {
      const { url, close } = await serveSite();
      await use(url);
      close();
    },
    { scope: "worker" },
  ],
  app: async ({ page, site }, use) => {
    const trouble: string[] = [];
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
    page.on(
      "request",
      (request) =>
        request.url().startsWith(site) || /^(data|blob):/.test(request.url()) || trouble.push(request.url()),
    );
    await use(new App(page, site));
    expect(trouble).toEqual([]);
  },
});

export { expect };
