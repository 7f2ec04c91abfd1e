// The release's own files, installed as a user installs them.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test as base, expect } from "@playwright/test";
import sirv from "sirv";
import { build, createServer } from "vite";
import webpack from "webpack";
import { cli, inProject, serveSite } from "../scripts/browser.mjs";
import { countWorkers, sweep, usefulWorkers } from "./crew.js";
import { lookaside } from "./fixtures.js";

const released = (pattern: RegExp) =>
  inProject(`release/${readdirSync(inProject("release")).find((name) => pattern.test(name))}`);

/** A folder in which the package is installed. */
class Project {
  readonly folder = mkdtempSync(join(tmpdir(), "lookaside grader "));

  put(name: string, content: string | Buffer): void {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), content);
  }

  call(command: string, ...words: string[]): string {
    return execFileSync(command, words, { cwd: this.folder, encoding: "utf8" });
  }

  /** Runs a line of shell, in which `lookaside` is this program. */
  shell(program: string, line: string) {
    const script = `set -o pipefail; lookaside() { "$0" "$@"; }; ${line}`;
    const options = { cwd: this.folder, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
    const { status, stdout, stderr } = spawnSync("bash", ["-c", script, program], options);
    return { status, stdout, stderr };
  }
}

const test = base.extend<{ project: Project }>({
  project: async ({ browserName: _ }, use) => {
    const project = new Project();
    project.put("package.json", '{ "type": "module" }');
    project.call("npm", "install", "--offline", "--no-audit", released(/\.tgz$/));
    await use(project);
    rmSync(project.folder, { recursive: true });
  },
});

/** Each line, its exit code, and something that it prints. */
const COMMANDS: [string, number, string][] = [
  ["lookaside --help", 0, "Usage: lookaside <COMMAND>"],
  ["lookaside", 2, "Usage: lookaside <COMMAND>"],
  ["lookaside list", 0, "stale-set"],
  ["lookaside run collapse", 0, "Hit rate"],
  ["lookaside run 'my notes/é.toml' --seed 7 --json", 0, '"digest"'],
  ["lookaside run one-cache --svg --black-and-white", 0, "<svg"],
  ["lookaside run one-cache --csv --deny 'hit_rate>0'", 1, "denied: "],
  ["lookaside show stale-set | lookaside check - --mermaid", 0, "sequenceDiagram"],
  ["lookaside check <(lookaside show stale-set) --fixed --json", 0, '"possible":false'],
  ["lookaside check stale-set --set explore.shows=failed_read --svg", 0, "so this shows another"],
  ["lookaside check large.toml --json", 0, '"complete":true'],
  ["lookaside sweep hundred-keys --vary cache.items=10,50 --seeds 2", 0, "Means of 2 seeds"],
  ["lookaside rehearse stale-set-lesson.toml", 0, "solved"],
  ["lookaside handout - < <(lookaside show homework-counters)", 0, "students_copy = true"],
  ["lookaside mark homework-counters class", 0, "week 1/s1.txt"],
  ["lookaside mark homework-counters - --gradescope < 'class/week 1/s1.txt'", 0, '"score"'],
  ["lookaside mark - -", 2, "not both"],
  ["lookaside schema lesson", 0, "A Lookaside lesson"],
  ["lookaside completions bash", 0, "--black-and-white"],
  ["lookaside run missing.toml", 2, "missing.toml: there is no such file"],
  ["lookaside run ./class", 2, "./class: this is a folder"],
  ["lookaside run utf-16.toml", 2, "not UTF-8"],
  ["lookaside run - < /dev/zero", 2, "at most 1 MiB"],
  ["printf 'format = 1\\nduration = 10' | lookaside run -", 2, "standard input:2:12: "],
  [String.raw`echo '"\u001b[2J" = 1' | lookaside run - --set $'\e[2J'`, 2, String.raw`\u001b[2J`],
  ["lookaside run collapse --json | head -c 1", 0, "{"],
  ["lookaside run colapse 2>&-", 2, ""],
];

const ON_LINUX: typeof COMMANDS = [
  ["lookaside list > /dev/full", 3, "cannot write the output: the disk is full"],
  ["lookaside --help > /dev/full", 3, "cannot write the output"],
  ["lookaside run colapse 2> /dev/full", 2, ""],
  ["lookaside check stale-set --deny stuck 2> /dev/full", 1, "Stuck"],
];

test("the package's command and the native one print the same, and exit alike", ({ project }) => {
  project.put("my notes/é.toml", `\ufeff${lookaside("show", "one-cache").replaceAll("\n", "\r\n")}`);
  project.put("large.toml", readFileSync(inProject("bench/races/default-site.toml")));
  project.put("utf-16.toml", Buffer.from("\ufeffformat = 1", "utf16le"));
  project.put(
    "stale-set-lesson.toml",
    'format = 1\n[[step]]\nscenario = "stale-set"\ntask = { text = "Find it", goal = ["stuck"] }',
  );
  project.put("class/week 1/s1.txt", 'format = 1\nassignment = "homework-counters"\nstudent = "s1"');
  project.put("class/notes.pdf", "%PDF");
  project.put("class/.DS_Store", "");
  for (const [line, code, words] of [...COMMANDS, ...(process.platform === "linux" ? ON_LINUX : [])]) {
    const native = project.shell(cli, line);
    expect
      .soft([native.status, native.stdout + native.stderr], line)
      .toEqual([code, expect.stringContaining(words)]);
    expect.soft(native.stdout + native.stderr, line).not.toContain("\x1b");
    expect.soft(project.shell("node_modules/.bin/lookaside", line), line).toEqual(native);
  }
  expect(project.call("npx", "--no", "lookaside", "run", "one-cache")).toBe(lookaside("run", "one-cache"));
});

test("`run` and `check` take text or bytes, refuse the rest, and have types", ({ project }) => {
  project.put("mine.toml", `\ufeff${lookaside("show", "stale-set").replaceAll("\n", "\r\n")}`);
  project.put(
    "grade.js",
    `import { readFileSync } from "node:fs"; import { check, run } from "lookaside";
    const refusals = await Promise.all([5, undefined, {}, Buffer.of(255)].map((it) => run(it).catch(String)));
    const checks = [await check(readFileSync("mine.toml", "utf8")), await check(readFileSync("mine.toml"))];
    console.log(JSON.stringify({ refusals, checks, run: await run("collapse") }));`,
  );
  const [wrongType, findings] = [
    expect.stringMatching(/^TypeError: run takes/),
    lookaside("check", "stale-set", "--json"),
  ];
  expect(JSON.parse(project.call("node", "grade.js"))).toEqual({
    refusals: [wrongType, wrongType, wrongType, expect.stringContaining("not UTF-8")],
    checks: [JSON.parse(findings), JSON.parse(findings)],
    run: JSON.parse(lookaside("run", "collapse", "--json")),
  });

  project.put(
    "typed.ts",
    `import { run } from "lookaside"; export const digest: number = (await run("")).digest;
    document.querySelector("lookaside-sim")?.act({ do: "evict" });`,
  );
  const typed = project.shell(
    inProject("node_modules/.bin/tsc"),
    '"$0" --noEmit --strict --pretty false --module nodenext typed.ts',
  );
  expect(typed.stdout.trim()).toMatch(
    /^typed.ts\(1,\d+\): error TS2322: Type 'string' is not assignable to type 'number'.$/,
  );
});

type Server = { url: string; close: () => unknown };

const BUNDLERS: Record<string, (root: string) => Promise<Server>> = {
  async "a Vite build"(root) {
    await build({ root, logLevel: "error" });
    return serveSite(sirv(join(root, "dist")));
  },
  async "Vite's own server"(root) {
    const server = await createServer({ root, logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
    await server.listen();
    return { url: server.resolvedUrls?.local[0] ?? "", close: () => server.close() };
  },
  async "a webpack build"(context) {
    const output = { path: join(context, "dist") };
    const stats = await new Promise<webpack.Stats | undefined>((resolve, reject) =>
      webpack({ context, entry: "./main.js", mode: "production", output }, (error, stats) =>
        error ? reject(error) : resolve(stats),
      ),
    );
    expect(stats?.toJson().errors).toEqual([]);
    writeFileSync(join(output.path, "index.html"), readFileSync(join(context, "index.html")));
    return serveSite(sirv(output.path));
  },
};

for (const [name, serve] of Object.entries(BUNDLERS)) {
  test(`in ${name}, the element runs with its fonts and workers`, async ({ project, page }) => {
    project.put(
      "main.js",
      'import { run } from "lookaside"; run("one-cache").then((it) => { document.title = it.digest; });',
    );
    project.put(
      "index.html",
      `<!doctype html><link rel="icon" href="data:,"><script type="module" src="./main.js"></script>
      <lookaside-sim scenario="hundred-keys" layout="page"></lookaside-sim>`,
    );
    const failures: string[] = [];
    page.on("response", (response) => response.status() >= 400 && failures.push(response.url()));
    page.on("pageerror", (error) => failures.push(error.message));
    await page.addInitScript(countWorkers);
    const { url, close } = await serve(project.folder);
    await page.goto(url);
    await expect(page).toHaveTitle(JSON.parse(lookaside("run", "one-cache", "--json")).digest);
    await sweep(page);
    expect(await usefulWorkers(page)).toBeGreaterThan(0);
    expect(await page.evaluate(async () => (await document.fonts.load("1px 'Lookaside Sans'")).length)).toBe(
      1,
    );
    expect(failures).toEqual([]);
    await close();
  });
}

test("each file of a release works, and has the notices of what is in it", ({ project }) => {
  const commandLine = released(/(?<!site)\.zip$/);
  project.call("unzip", "-jq", commandLine, "-d", "program");
  expect(project.call("program/lookaside", "list")).toBe(lookaside("list"));
  expect(project.call("unzip", "-Z1", released(/site\.zip$/))).toMatch(/^lookaside-[^/]+\/index\.html$/m);

  const ours = readFileSync(inProject("LICENSE"), "utf8").trim();
  const onTheWeb = [ours, "yew 0.", "plotters 0.", "clap 4.", "SIL OPEN FONT LICENSE"];
  for (const [notices, named] of [
    [project.call("cat", "program/NOTICES.txt"), [ours, "indicatif 0.", "plotters 0.", "clap 4."]],
    [project.call("cat", "node_modules/lookaside/NOTICES.txt"), onTheWeb],
    [project.call("unzip", "-p", released(/site\.zip$/), "*/NOTICES.txt"), onTheWeb],
    [readFileSync(released(/\.html$/), "utf8"), onTheWeb],
  ] as const) {
    expect(named.filter((words) => !notices.includes(words))).toEqual([]);
  }
});
