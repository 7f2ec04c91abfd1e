// Shares tasks among workers, in a page or in Node.
import { sleep } from "./sleep.js";

/** @typedef {{ kind: string, task: number, bytes: Uint8Array }} Order */
/** @typedef {{ task: number, output: Uint8Array, isFinal: boolean }} News */
/**
 * @typedef {object} Hand a worker
 * @property {(message: WebAssembly.Module | Order) => void} send the module first, and then orders
 * @property {() => void} stop
 * @property {() => void} [listen] hears what has come, on a thread that never returns to its event loop
 */
/** @typedef {(hear: (news: News) => void, fail: () => void) => Hand} NewHand */

class Crew {
  /** @type {{ hand: Hand, tasks: number }[]} */
  #workers = [];
  /** @type {Order[]} */
  #waiting = [];
  /** @type {News[] | undefined} */
  #news = [];
  #given = 0;
  #newHand;
  #module;
  #kind;
  #atHand;

  /**
   * @param {NewHand} newHand
   * @param {WebAssembly.Module} module
   * @param {string} kind
   * @param {number} size
   * @param {boolean} isBusy whether this thread works too, and so cannot feed a worker the moment that it is free
   */
  constructor(newHand, module, kind, size, isBusy) {
    this.#newHand = newHand;
    this.#module = module;
    this.#kind = kind;
    this.#atHand = isBusy ? Infinity : 1;
    this.size = size;
  }

  /** @param {Uint8Array} bytes */
  give(bytes) {
    if (!this.#news) return;
    this.#waiting.push({ kind: this.#kind, task: this.#given++, bytes });
    // A page may forbid workers by its origin, its sandbox or its policy. The hirer then does the work itself.
    try {
      if (this.#workers.length < this.size && this.#workers.every((it) => it.tasks > 0)) this.#start();
      this.#feed();
    } catch {
      this.stop();
    }
  }

  /** What has come since the last call, or nothing once it has stopped. */
  news() {
    for (const { hand } of this.#workers) hand.listen?.();
    return this.#news?.splice(0);
  }

  wait() {
    sleep(0.5);
  }

  stop() {
    for (const { hand } of this.#workers) hand.stop();
    this.#news = undefined;
  }

  #start() {
    const hear = (/** @type {News} */ news) => {
      this.#news?.push(news);
      if (news.isFinal) worker.tasks--;
      this.#feed();
    };
    const worker = { hand: this.#newHand(hear, () => this.stop()), tasks: 0 };
    this.#workers.push(worker);
    worker.hand.send(this.#module);
  }

  #feed() {
    const freest = this.#workers.reduce((a, b) => (b.tasks < a.tasks ? b : a));
    const order = freest.tasks < this.#atHand && this.#waiting.shift();
    if (!order) return;
    freest.tasks++;
    freest.hand.send(order);
  }
}

/**
 * What `useWorkers` takes.
 * @param {NewHand} newHand
 */
export const agency = (newHand) => ({
  cores: () => navigator.hardwareConcurrency,
  /** @type {(module: WebAssembly.Module, kind: string, size: number, isBusy: boolean) => Crew} */
  hire: (...job) => new Crew(newHand, ...job),
});

/**
 * @param {() => Worker} newWorker
 * @returns {NewHand}
 */
export const webWorkers = (newWorker) => (hear, fail) => {
  const worker = newWorker();
  worker.onmessage = ({ data }) => hear(data);
  worker.onerror = (event) => {
    event.preventDefault();
    fail();
  };
  return { send: (message) => worker.postMessage(message), stop: () => worker.terminate() };
};

/** @typedef {ReturnType<typeof agency>} Agency */
