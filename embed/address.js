// On the whole page, the address follows the work, and the tab's storage holds what does not fit in it.

const KEY = "lookaside-work";
/** The parameters that say what is on screen. The others say how, and stay. */
const NAMING = ["scenario", "race", "lesson", "step", "view", "src", "set", "twin", "predict"];
/** Browsers refuse a page that changes its address much more often. */
const PAUSE_MS = 300;
const LONGEST = 100_000;
const TOO_LONG = "#v1.too-long-for-an-address";

/** @returns {{ href: string, replaced?: string, work: string } | null} */
function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "null");
  } catch {
    return null;
  }
}

export class Address {
  #widget;
  /** @type {string | undefined} */
  #place;
  #src = "";
  /** The address before the latest. */
  #replaced = "";
  #timer = 0;
  #end = new AbortController();

  /**
   * @param {import("./lookaside-web.js").Widget} widget
   * @param {AbortSignal} removal
   */
  constructor(widget, removal) {
    const { signal } = this.#end;
    this.#widget = widget;
    addEventListener("pagehide", () => this.#store(), { signal });
    // A press on the address bar takes the focus, so what is copied there is up to date.
    addEventListener("blur", () => this.#timer && this.#follow(), { signal });
    addEventListener("popstate", () => this.#cancel(), { signal });
    removal.addEventListener("abort", () => this.abandon());
  }

  /** Takes up this tab's work. Gives whether that is all, since the address is the link that it left. */
  resume() {
    const stored = recall();
    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    // The address may have moved on after the reload had begun.
    if (visit?.type === "reload" && stored?.replaced === location.href)
      history.replaceState(null, "", stored.href);
    // The address lags the work, so a link that is followed anew must open as it is.
    const isFollowed = visit?.type === "navigate" && location.hash !== TOO_LONG;
    const isAll = stored?.href === location.href && location.hash.startsWith("#v") && !isFollowed;
    if (stored) this.#widget.restore(String(stored.work), isAll ? false : undefined);
    return isAll;
  }

  /** To be called when what the address names is on screen. */
  arrived() {
    this.#place = this.#widget.place();
    this.#src = new URLSearchParams(location.search).get("src") ?? this.#src;
  }

  changed() {
    this.#timer ||= window.setTimeout(() => this.#follow(), PAUSE_MS);
  }

  /** An app that has stopped or gone can be asked nothing more. */
  abandon() {
    this.#cancel();
    this.#end.abort();
  }

  #cancel() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  #follow() {
    this.#cancel();
    const [address, place] = [this.#widget.address(), this.#widget.place()];
    if (!address) return;
    this.#replaced = location.href;
    const url = new URL(location.href);
    for (const name of NAMING) url.searchParams.delete(name);
    const isLink = address.startsWith("#");
    for (const [name, value] of new URLSearchParams(isLink ? "" : address))
      url.searchParams.set(name, name === "src" ? this.#src : value);
    // A link that is too long gives way to a mark, which opens only with this tab's storage.
    url.hash = isLink ? (address.length > LONGEST ? TOO_LONG : address) : "";
    try {
      history[place === this.#place ? "replaceState" : "pushState"](null, "", url);
      this.#place = place;
    } catch {}
    this.#store();
  }

  /** Storage may be denied, or full. */
  #store() {
    try {
      sessionStorage.setItem(
        KEY,
        JSON.stringify({ href: location.href, replaced: this.#replaced, work: this.#widget.stored() }),
      );
    } catch {}
  }
}
