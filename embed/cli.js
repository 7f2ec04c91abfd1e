#!/usr/bin/env node
// `npx lookaside run|check FILE`, for someone with no Rust. It prints what the native command prints with --json.
import { existsSync, openAsBlob } from "node:fs";
import { textOf } from "./files.js";
import { check, run } from "./lookaside.js";

const USAGE = "usage: lookaside run|check FILE|NAME|LINK [--json]";
const [command, given, ...rest] = process.argv.slice(2).filter((word) => word !== "--json");

try {
  /** @type {((scenario: string) => Promise<object>) | undefined} */
  const job = new Map(Object.entries({ run, check })).get(command);
  if (command === "--help" || command === "-h") {
    console.log(USAGE);
  } else if (!job || !given || rest.length > 0) {
    throw new Error(USAGE);
  } else {
    const isFile = existsSync(given);
    if (!isFile && /^[^#]*[./\\][^#]*$/.test(given)) throw new Error(`${given}: there is no such file`);
    const result = await job(isFile ? await textOf(given, await openAsBlob(given)) : given).catch((error) => {
      throw new Error(isFile ? `${given}: ${error.message}` : error.message);
    });
    console.log(JSON.stringify(result));
  }
} catch (error) {
  console.error(`error: ${/** @type {Error} */ (error).message}`);
  process.exitCode = 2;
}
