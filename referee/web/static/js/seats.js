// Name tags on the picture, which a finger, a mouse or the arrow keys move round the table.

import { h } from "./dom.js";
import { clockOf, placeOf } from "./picture.js";
import { change, ui } from "./store.js";
import { tr } from "./words.js";

const KEY_STEP_HOURS = { ArrowRight: 0.5, ArrowDown: 0.5, ArrowLeft: -0.5, ArrowUp: -0.5 };
export const SEAT_HOURS = 0.6; // nearer than this, two seats are one
const MIN_DRAG_PX = 8; // less is a tap

/** With `move(player, clock)` the tags can be dragged. Players with no seat yet wait in the middle. */
export function seatTags(players, camera, { move = null, lit = undefined } = {}) {
  const waiting = players.filter((player) => player.clock === null);
  return players.map((player) => {
    const dragged = ui.drag?.name === player.name;
    const place = dragged ? ui.drag : player.clock === null ? benchPlace(waiting.indexOf(player), waiting.length) : placeOf(player.clock, camera);
    return h(move ? "button.tag" : ".tag", {
      key: player.name,
      class: [player.clock === null && "unseated", player.name === lit && "lit", player.out && "out", players.length > 2 && "crowded"],
      vars: { x: place.x, y: place.y, colour: player.colour },
      ...(move && handlers(player, players, camera, move)),
    }, player.name);
  });
}

export const hoursApart = (one, other) => Math.abs(((one - other + 18) % 12) - 6);

function benchPlace(index, count) {
  const rows = Math.min(count, 3);
  return { x: count > rows ? 0.38 + 0.24 * Math.floor(index / rows) : 0.5, y: 0.5 + 0.19 * ((index % rows) - (rows - 1) / 2) };
}

function handlers(player, players, camera, move) {
  const placeUnder = (event) => {
    const box = event.currentTarget.parentNode.getBoundingClientRect();
    const within = (share) => Math.min(Math.max(share, 0.03), 0.97);
    return { x: within((event.clientX - box.left) / box.width), y: within((event.clientY - box.top) / box.height) };
  };
  return {
    title: tr("Drag to their seat, or use the arrow keys"),
    onpointerdown(event) {
      event.currentTarget.setPointerCapture(event.pointerId);
      event.currentTarget.pressed = event;
    },
    onpointermove(event) {
      const { pressed } = event.currentTarget;
      if (pressed && (ui.drag || Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > MIN_DRAG_PX)) {
        change({ drag: { name: player.name, ...placeUnder(event) } });
      }
    },
    async onpointerup(event) {
      const { drag } = ui;
      event.currentTarget.pressed = null;
      if (drag) await move(player, clockOf(drag, camera));
      if (ui.drag === drag) change({ drag: null });
    },
    onpointercancel(event) {
      event.currentTarget.pressed = null;
      change({ drag: null });
    },
    onkeydown(event) {
      const step = KEY_STEP_HOURS[event.key];
      if (!step) return;
      event.preventDefault();
      const ahead = Array.from({ length: 24 }, (_, index) => ((player.clock ?? 6 - step) + (index + 1) * step + 12) % 12);
      move(player, ahead.find((clock) => players.every((other) => other === player || other.clock === null || hoursApart(other.clock, clock) >= SEAT_HOURS)));
    },
  };
}
