import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Ajv } from "ajv";
import { parse } from "smol-toml";
import { inProject } from "../scripts/browser.mjs";
import { expect, lookaside, test } from "./fixtures.js";

test("the packed package, installed elsewhere, gives the command line's answers", () => {
  const cwd = mkdtempSync(join(tmpdir(), "lookaside-grader-"));
  const call = (command: string, ...words: string[]) =>
    execFileSync(command, words, { cwd, encoding: "utf8" });
  const put = (name: string, content: string | Buffer) => writeFileSync(join(cwd, name), content);
  put("package.json", '{ "type": "module" }');
  call(
    "npm",
    "install",
    "--offline",
    "--no-audit",
    call("npm", "pack", "--silent", inProject("dist/embed")).trim(),
  );

  for (const [command, name] of [
    ["run", "collapse"],
    ["check", "stale-set"],
  ]) {
    const native = JSON.parse(lookaside(command, name, "--json"));
    put("mine.toml", `\ufeff${lookaside("show", name).replaceAll("\n", "\r\n")}`);
    put(
      "grade.js",
      `import { readFileSync } from "node:fs"; import { ${command} } from "lookaside";
      console.log(JSON.stringify(await ${command}(readFileSync("mine.toml", "utf8"))));`,
    );
    expect(JSON.parse(call("node", "grade.js"))).toEqual(native);
    expect(JSON.parse(call("npx", "--offline", "lookaside", command, "mine.toml"))).toEqual(native);
  }

  for (const [content, cause] of [
    ["format = 1\nduration = 10", "mine.toml: line 2, column 12"],
    [Buffer.from("\ufeffformat = 1", "utf16le"), "not UTF-8"],
    ["#".repeat(2 ** 21), "at most 1 MiB"],
  ] as const) {
    put("mine.toml", content);
    const refusal = spawnSync("node_modules/.bin/lookaside", ["run", "mine.toml"], { cwd, encoding: "utf8" });
    expect([refusal.status, refusal.stderr]).toEqual([2, expect.stringContaining(cause)]);
  }

  put(
    "typed.ts",
    `import { run } from "lookaside"; export const digest: number = (await run("")).digest;
    document.querySelector("lookaside-sim")?.act({ do: "evict" });`,
  );
  const typed = spawnSync(
    inProject("node_modules/.bin/tsc"),
    ["--noEmit", "--strict", "--pretty", "false", "--module", "nodenext", "typed.ts"],
    { cwd, encoding: "utf8" },
  );
  expect(typed.stdout.trim()).toMatch(
    /^typed.ts\(1,\d+\): error TS2322: Type 'string' is not assignable to type 'number'.$/,
  );
  rmSync(cwd, { recursive: true });
});

test("the schema accepts every built-in, and refuses what the engine would", () => {
  const accepts = new Ajv().compile(JSON.parse(lookaside("schema")));
  for (const folder of ["scenarios", "experiments", "counters", "races"].map((name) =>
    inProject(`crate-core/${name}`),
  )) {
    for (const name of readdirSync(folder)) {
      accepts(parse(readFileSync(join(folder, name), "utf8")));
      expect(accepts.errors, name).toBeNull();
    }
  }
  for (const wrong of [
    "load.rat = 5",
    "load.rate = -1",
    "duration = '10'",
    "event = [{ at = '1s', do = 'fial' }]",
  ]) {
    expect(accepts(parse(`format = 1\n${wrong}`)), wrong).toBe(false);
  }
});
