// What the whole page does when it is in an iframe: it takes its parent's commands, and reports to it.

/** @param {object} message */
export function tellParent(message) {
  if (parent !== window) parent.postMessage(message, "*");
}

/** @param {import("./types.js").LookasideSim} element */
export function serveParent(element) {
  addEventListener("message", async ({ source, data }) => {
    if (source !== parent) return;
    try {
      if (data?.lookaside === "play") await element.play();
      if (data?.lookaside === "pause") await element.pause();
      if (data?.lookaside === "link") tellParent({ lookaside: "link", link: await element.link() });
      if (data?.lookaside === "act") await element.act(data.action);
    } catch (error) {
      tellParent({ lookaside: "error", message: /** @type {Error} */ (error).message });
    }
  });
  // Canvas and other course systems then fit the frame to us.
  const resize = () => tellParent({ subject: "lti.frameResize", height: element.offsetHeight });
  element.addEventListener(
    "ready",
    () => requestAnimationFrame(() => new ResizeObserver(resize).observe(element)),
    { once: true },
  );
}
