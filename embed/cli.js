#!/usr/bin/env node
// `npx lookaside`: the command line's own Rust code, as WebAssembly. Its worker threads run this file too.
import { readFileSync } from "node:fs";
import { isMainThread, MessageChannel, receiveMessageOnPort, Worker, workerData } from "node:worker_threads";
import { agency } from "./crew.js";
import { command, initSync, Running, useWorkers } from "./lookaside-node.js";

/** @type {import("./crew.js").NewHand} */
function thread(hear, fail) {
  const { port1: port, port2 } = new MessageChannel();
  const worker = new Worker(new URL(import.meta.url), { workerData: port2, transferList: [port2] });
  return {
    send: (message) => port.postMessage(message),
    stop: () => worker.terminate(),
    listen() {
      for (let it = receiveMessageOnPort(port); it; it = receiveMessageOnPort(port)) {
        if (it.message) hear(it.message);
        else fail();
      }
    },
  };
}

/** @param {import("./crew.js").Order} order */
function work({ kind, task, bytes }) {
  try {
    const running = new Running(kind, bytes);
    while (!running.step());
    workerData.postMessage({ task, output: running.takeOutput(), isFinal: true });
    running.free();
  } catch {
    // The command hears no events while it runs. It will do the task itself, and report what goes wrong.
    workerData.postMessage(null);
  }
}

if (isMainThread) {
  initSync({ module: readFileSync(new URL("lookaside-node_bg.wasm", import.meta.url)) });
  useWorkers(agency(thread));
  process.exitCode = command(process.argv.slice(2));
} else {
  workerData.once("message", (/** @type {WebAssembly.Module} */ module) => {
    initSync({ module });
    workerData.on("message", work);
  });
}
