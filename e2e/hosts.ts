// Course pages of many kinds, all on one loopback server.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test as base, expect } from "@playwright/test";
import sirv from "sirv";
import { inProject, serveSite } from "../scripts/browser.mjs";

export const SCRIPT = '<script type="module" src="/course/week-9/embed/lookaside.js"></script>';

export class Host {
  constructor(
    readonly folder: string,
    readonly url: string,
  ) {}

  /** Puts a file on the server, and gives its address. */
  put(path: string, text: string): string {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), text);
    return this.url + path;
  }

  page(body: string): string {
    return this.put(
      "page.html",
      `<!doctype html><html lang="en"><meta charset="utf-8"><title>Course</title><link rel="icon" href="data:,">${body}`,
    );
  }

  book(chapter: string): string {
    this.put("notes/book.toml", '[book]\ntitle = "Notes"\n');
    this.put("notes/src/SUMMARY.md", "- [Caches](caches.md)\n- [Next](next.md)\n");
    this.put("notes/src/caches.md", chapter);
    execFileSync("mdbook", ["build", join(this.folder, "notes")], { stdio: "pipe" });
    return `${this.url}notes/book/caches.html`;
  }

  deck(slides: string[]): string {
    cpSync(inProject("node_modules/reveal.js/dist"), join(this.folder, "reveal"), { recursive: true });
    return this.page(`<link rel="stylesheet" href="reveal/reveal.css">${SCRIPT}
      <div class="reveal"><div class="slides">${slides.map((slide) => `<section>${slide}</section>`).join("")}</div></div>
      <script src="reveal/reveal.js"></script><script>Reveal.initialize({ hash: true })</script>`);
  }
}

/** The built site is in a sub-folder. Under /mistyped/ it is served again, with a wrong type for wasm. */
export const test = base.extend<{ host: Host }>({
  host: async ({ context }, use) => {
    const folder = mkdtempSync(join(tmpdir(), "lookaside-host-"));
    for (const place of ["course/week-9", "mistyped"])
      cpSync(inProject("dist"), join(folder, place), { recursive: true });
    const setHeaders = (response: import("node:http").ServerResponse, path: string) => {
      if (/^\/mistyped\/.*wasm$/.test(path)) response.setHeader("Content-Type", "text/plain");
    };
    const { url, close } = await serveSite(sirv(folder, { dev: true, setHeaders }));
    const trouble: string[] = [];
    context.on("weberror", (error) => trouble.push(error.error().message));
    context.on(
      "request",
      (request) =>
        request.url().startsWith(url) ||
        /^(data|blob|file):/.test(request.url()) ||
        trouble.push(request.url()),
    );
    await use(new Host(folder, url));
    close();
    rmSync(folder, { recursive: true });
    expect(trouble).toEqual([]);
  },
});
