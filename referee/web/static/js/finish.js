// The photo finish: the frames around a slap in slow motion, with each hand outlined in its player's colour.

import { h } from "./dom.js";
import { button, colourOf } from "./parts.js";
import { tr } from "./words.js";

const SLOWER = 10;
const HOLD_MS = 1100; // on the last frame, before it starts again
const SIDE_PX = 480;

export function photoFinish(finish, players, headStarts, close) {
  const lead = !finish.player ? tr("Too close to call")
    : finish.margin_ms === null ? tr("{player} was first", { player: finish.player })
    : tr("{player} by {ms} ms", { player: finish.player, ms: Math.round(finish.margin_ms) }).replace(/ (\d+) /, "\u00a0$1\u00a0");
  return h("section.finish", { key: finish.url, "aria-label": tr("Photo finish") },
    h("canvas", { width: SIDE_PX, height: SIDE_PX, role: "img", "aria-label": tr("The slap in slow motion"), mount: (canvas) => queueMicrotask(() => play(canvas, finish.url)) }),
    h(".finish-words",
      h("h2", tr("Photo finish")),
      h("p.lead", lead),
      finish.reason.toLowerCase() !== lead.toLowerCase() && h("p.reason", finish.reason),
      finish.order.filter((name) => headStarts[name] > 0).map((name) => h("p.head-start", { key: name }, tr("{name}: head start of {ms} ms", { name, ms: headStarts[name] }))),
      h("ul.names", finish.order.map((name) => h("li", { key: name, vars: { colour: colourOf(players, name) } }, h("span.name", name)))),
      h("input", { type: "range", min: 0, "aria-label": tr("Frame of the slap") }),
      h(".row", button("←", () => stepFinish(-1), "step-frame", { "aria-label": tr("Frame back") }), button("→", () => stepFinish(1), "step-frame", { "aria-label": tr("Frame on") }), button(tr("Close"), close))));
}

/** Stops the photo finish that is on show, and moves it by a frame. */
export function stepFinish(by) {
  /** @type {HTMLInputElement} */
  const slider = document.querySelector(".finish input");
  slider.stepUp(by);
  slider.dispatchEvent(new Event("input"));
}

async function play(canvas, url) {
  const slider = canvas.parentNode.querySelector("input");
  const stills = await fetch(url).then((response) => response.ok && response.json()).catch(() => null);
  if (!stills?.length) return; // another slap has replaced it, or the referee has stopped
  const images = await Promise.all(stills.map(({ jpeg }) => createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (char) => char.charCodeAt(0))]))));
  let timer = 0;
  function show(index) {
    slider.value = index;
    slider.setAttribute("aria-valuetext", timeText(stills[index].ms));
    draw(canvas, images[index], stills[index]);
  }
  function step(index) {
    if (!canvas.isConnected) return images.forEach((image) => image.close());
    show(index);
    const next = stills[index + 1];
    timer = setTimeout(step, next ? (next.ms - stills[index].ms) * SLOWER : HOLD_MS, next ? index + 1 : 0);
  }
  slider.max = stills.length - 1;
  slider.oninput = () => {
    clearTimeout(timer);
    show(Number(slider.value));
  };
  step(0);
}

const timeText = (ms) => tr("{ms} ms", { ms: `${ms < 0 ? "−" : "+"}${Math.abs(ms)}` });

function draw(canvas, image, { ms, hands }) {
  const pen = canvas.getContext("2d");
  const scale = SIDE_PX / image.width;
  pen.drawImage(image, 0, 0, SIDE_PX, SIDE_PX);
  Object.assign(pen, { lineWidth: 5, lineJoin: "round", font: "bold 28px sans-serif" });
  for (const { colour, outlines } of hands) {
    pen.strokeStyle = colour;
    for (const outline of outlines) {
      pen.beginPath();
      outline.forEach(([x, y]) => pen.lineTo(x * scale, y * scale));
      pen.closePath();
      pen.stroke();
    }
  }
  const time = timeText(ms);
  Object.assign(pen, { strokeStyle: "#43220f", fillStyle: "#fff" });
  pen.strokeText(time, 18, SIDE_PX - 20);
  pen.fillText(time, 18, SIDE_PX - 20);
}
