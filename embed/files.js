// Text and pictures into and out of the page.

/** The engine's own limit. A file past it is refused unread. */
export const MOST_BYTES = 2 ** 20;
const PNG_SCALE = 2;
const DRAWN_WITH =
  "fill fill-opacity stroke stroke-width stroke-dasharray stroke-linecap stroke-linejoin opacity paint-order font-family font-size font-weight text-anchor";

/**
 * @param {string} name
 * @param {Blob} file
 */
export async function textOf(name, file) {
  if (file.size > MOST_BYTES) throw new Error(`${name}: a file may be at most 1 MiB`);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Error(`${name}: this is not UTF-8 text: save it as UTF-8`);
  }
}

/**
 * @param {string | URL} url
 * @param {string} remedy what to say if no answer comes at all
 */
export async function fetched(url, remedy) {
  const response = await fetch(url).catch(() => {
    throw new Error(`${url} could not be fetched. ${remedy}`);
  });
  if (!response.ok) throw new Error(`${url} could not be fetched: the server says ${response.status}`);
  return response;
}

/** @param {string} url */
export async function fetchText(url) {
  const remedy =
    location.protocol === "file:"
      ? "A page on a disk cannot fetch files: open it with Edit, or use a web server"
      : "From another site, it must be served with CORS";
  return textOf(url, await (await fetched(url, remedy)).blob());
}

/** @type {(name: string, href: string) => void} */
const download = (name, href) => Object.assign(document.createElement("a"), { href, download: name }).click();

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  download(name, href);
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * With its styles as attributes, which every drawing program reads, and the colour behind it.
 * @param {SVGSVGElement} svg
 */
function standalone(svg) {
  const copy = /** @type {SVGSVGElement} */ (svg.cloneNode(true));
  const copies = copy.querySelectorAll("*");
  for (const [index, original] of svg.querySelectorAll("*").entries()) {
    const style = getComputedStyle(original);
    copies[index].removeAttribute("class");
    if (original.childElementCount > 0) continue;
    for (const name of DRAWN_WITH.split(" ")) copies[index].setAttribute(name, style.getPropertyValue(name));
  }
  const ground = document.createElementNS(svg.namespaceURI, "rect");
  const fill = getComputedStyle(svg).getPropertyValue("--surface");
  for (const [name, value] of Object.entries({ width: "100%", height: "100%", fill }))
    ground.setAttribute(name, value);
  copy.prepend(ground);
  // XML has no way to write most control characters.
  return new XMLSerializer().serializeToString(copy).replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ");
}

/**
 * @param {string} name ending in .svg or .png
 * @param {SVGSVGElement} svg
 */
export async function savePicture(name, svg) {
  if (name.endsWith(".svg")) return save(name, standalone(svg));
  const image = Object.assign(new Image(), {
    src: `data:image/svg+xml,${encodeURIComponent(standalone(svg))}`,
  });
  await image.decode();
  const [width, height] = [image.width * PNG_SCALE, image.height * PNG_SCALE];
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, width, height);
  // Chromium makes a blob in idle time, for which a paused page may wait a second.
  download(name, canvas.toDataURL());
}

/**
 * A sandbox may deny the clipboard. The text is then left selected.
 * @param {HTMLTextAreaElement} source
 * @returns {Promise<string>} what the button should now say
 */
export async function copy(source) {
  source.select();
  try {
    await navigator.clipboard.writeText(source.value);
    return "Copied";
  } catch {
    return "Press Ctrl+C";
  }
}
