/**
 * Blocks the thread, as Node allows and a page does not.
 * @param {number} ms
 */
export const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
