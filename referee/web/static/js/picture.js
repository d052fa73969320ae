// The live picture, and the geometry of seats around it.

import { h } from "./dom.js";
import { tr } from "./words.js";

const EDGE = 0.1; // a name tag's centre stays this share of the picture inside its edge

let latest = null;

export async function paint(jpeg) {
  const bitmap = await createImageBitmap(jpeg);
  latest?.close();
  latest = bitmap;
  document.querySelectorAll("canvas.live").forEach(show);
}

const show = (canvas) => drawOn(canvas, latest);

/** The canvas takes the size of the bitmap, if there is one yet. */
export function drawOn(canvas, bitmap) {
  if (!bitmap) return;
  if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  }
  canvas.getContext("2d", { alpha: false }).drawImage(bitmap, 0, 0);
}

/** The picture in its frame, as large as its place allows, with `overlays` on top. */
export function picture(camera, ...overlays) {
  const [x, y] = camera.pile ?? [];
  return h(".stage", { vars: { aspect: camera.aspect } },
    h(".picture",
      camera.on && h("canvas.live", { mount: show, role: "img", "aria-label": tr("The table, live") }),
      camera.on && camera.pile && h(".pile-ring", { vars: { x, y, size: camera.card_width } }),
      !camera.on && h(".no-picture", h("img", { src: "/static/art/referee.svg", alt: "" }), h("p", camera.problem ?? tr("Waking the camera…"))),
      overlays));
}

/** Where the line from the pile towards `clock` nears the picture's edge, in shares of the width and the height. */
export function placeOf(clock, camera) {
  const [x, y] = (camera.pile ?? [0.5, 0.5]).map((share) => Math.min(Math.max(share, EDGE), 1 - EDGE));
  const dx = Math.sin((clock * Math.PI) / 6) / camera.aspect;
  const dy = -Math.cos((clock * Math.PI) / 6);
  const room = (from, step) => (step ? ((step > 0 ? 1 - EDGE : EDGE) - from) / step : Infinity);
  const length = Math.min(room(x, dx), room(y, dy));
  return { x: x + dx * length, y: y + dy * length };
}

export function clockOf({ x, y }, camera) {
  const [pileX, pileY] = camera.pile ?? [0.5, 0.5];
  return ((Math.atan2((x - pileX) * camera.aspect, pileY - y) * 6) / Math.PI + 12) % 12;
}
