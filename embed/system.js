// The system calls of the command line in Node, as crate-node declares them.
import { closeSync, openSync, readdirSync, readSync, statSync, writeSync } from "node:fs";
import { isatty } from "node:tty";
import { sleep } from "./sleep.js";

/** A shorter job shows no progress, and a longer one shows it this often. */
const A_WHILE_MS = 300;
const CLEAR_LINE = "\r\x1b[K";

let shownAt = 0;

/**
 * The program that started this one may have left a pipe or a terminal non-blocking.
 * @param {() => number} call
 */
function blocking(call) {
  for (;;) {
    try {
      return call();
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EAGAIN") throw error;
      sleep(1);
    }
  }
}

/**
 * @param {string | undefined} path nothing, for standard input
 * @param {number} most
 */
export function read(path, most) {
  const descriptor = path === undefined ? 0 : openSync(path, "r");
  try {
    const bytes = Buffer.allocUnsafe(most);
    for (let length = 0; ;) {
      const more = blocking(() => readSync(descriptor, bytes, { offset: length }));
      length += more;
      if (more === 0 || length === most) return bytes.subarray(0, length);
    }
  } finally {
    if (path !== undefined) closeSync(descriptor);
  }
}

/** @param {string} path */
export function kind(path) {
  const stats = statSync(path);
  if (stats.isFile()) return "file";
  return stats.isDirectory() ? "folder" : "other";
}

/**
 * A subfolder's name ends in a slash.
 * @param {string} folder
 */
export const list = (folder) =>
  readdirSync(folder, { withFileTypes: true }).map((it) => (it.isDirectory() ? `${it.name}/` : it.name));

/**
 * @param {number} descriptor
 * @param {string} text
 */
export function write(descriptor, text) {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length;) done += blocking(() => writeSync(descriptor, bytes, done));
}

/**
 * Replaces the last line of a terminal. An empty one clears it.
 * @param {string} line
 */
export function status(line) {
  const isDue = line ? performance.now() > shownAt + A_WHILE_MS : shownAt > 0;
  if (!isDue || !isatty(2)) return;
  shownAt = performance.now();
  process.stderr.write(CLEAR_LINE + line);
}
