// The warm-up, which takes the place of the players' step while it runs.

import { h } from "./dom.js";
import { adviceList, art, button, colourOf } from "./parts.js";
import { picture } from "./picture.js";
import { seatTags } from "./seats.js";
import { act, change, startGame } from "./store.js";
import { tr } from "./words.js";

const start = () => startGame("warm_up", {});
const stop = () => act("stop_warm_up");

/** It is `offered` on the first evening at a table. */
export function warmUpButton(offered) {
  const words = offered ? tr("Warm up: half a minute") : tr("Warm up again");
  return button([art("hand"), words], start, offered ? "with-art sun" : "with-art");
}

export function warmUpStep({ camera, setup }) {
  const { ask, words, names, marks, seats, verdict } = setup.warm_up;
  const players = verdict ? setup.players : setup.players.map((player) => ({ ...player, clock: seats[player.name] ?? null }));
  const seated = players.filter((player) => player.clock !== null);
  const colour = colourOf(players, names[0]) ?? "var(--ink)";
  const goOn = async () => (await stop()) && seated.length === players.length && change({ step: "deck" });
  return [
    picture(camera, seatTags(seated, camera, { lit: names[0] })),
    h(".panel",
      h("h1", tr("Warm-up")),
      h("ol.marks", marks.map((seen, index) => h("li", { key: index, class: seen !== null && (seen ? "seen" : "missed") }, seen !== null && (seen ? "✓" : "?")))),
      h(".asked", { role: "status" }, h("p.lead.pop", { key: ask, vars: { colour } }, words)),
      verdict?.passed && h("p.advice.good", tr("Shuffle and deal!")),
      adviceList(verdict ?? camera),
      verdict?.problem && h("p.advice", verdict.problem),
      verdict && !verdict.passed && button(tr("Check again"), start, "sun big"),
      verdict?.passed ? button(tr("Next"), goOn, "go big next") : button(verdict ? tr("Play anyway") : tr("Skip the warm-up"), verdict ? goOn : stop, "next")),
  ];
}
