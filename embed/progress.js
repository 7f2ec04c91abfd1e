// The tasks that a student has done, kept in the browser. A sandbox may deny that, and they then last for the visit.

const KEY = "lookaside-tasks-done";

/** @returns {string[] | undefined} */
export function recall() {
  try {
    return localStorage.getItem(KEY)?.split("\n") ?? [];
  } catch {
    return undefined;
  }
}

/** @param {string[]} tasks each of one line */
export function remember(tasks) {
  try {
    if (tasks.length > 0) localStorage.setItem(KEY, tasks.join("\n"));
    else localStorage.removeItem(KEY);
  } catch {}
}
