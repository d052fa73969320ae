// Set-up, second step: names and seats, with the house rules, handicaps and the microphone a tap away.

import { h } from "./dom.js";
import { art, button, sheet, toggle } from "./parts.js";
import { picture } from "./picture.js";
import { seatTags } from "./seats.js";
import { act, change, closeSheet, openSheet } from "./store.js";
import { hasTyped, takeTyped, typeBox } from "./typing.js";
import { warmUpButton } from "./warm-up.js";
import { tr } from "./words.js";

export function playersStep({ camera, setup, limits, films }) {
  const { players, absent } = setup;
  const unseated = players.filter((player) => player.clock === null);
  const enough = players.length >= limits.min_players;
  const move = (player, clock) => act("seat_player", { name: player.name, clock });
  // A name that waits in the box is one more player, who needs a seat first.
  const next = () => (hasTyped() ? takeTyped() : change({ step: "deck" }));
  return [
    picture(camera, seatTags(players, camera, { move })),
    h(".panel",
      h("h1", tr("Who is playing?")),
      players.length < limits.max_players &&
        typeBox({ label: tr("A player's name"), placeholder: tr("Type a name"), verb: tr("Add"), maxlength: limits.name_chars, autofocus: true }, (name) => act("add_player", { name })),
      h("ul.names", players.map(({ name, colour }) =>
        h("li", { key: name, vars: { colour } }, h("span.name", name),
          h("button", { "aria-label": tr("Remove {name}", { name }), onclick: () => act("remove_player", { name }) }, "×")))),
      absent.length > 0 && players.length < limits.max_players && h("ul.names.absent", { key: "absent", "aria-label": tr("Have played before") }, absent.map(({ name, colour }) =>
        h("li", { key: name, vars: { colour } },
          h("button.name", { "aria-label": tr("Add {name}", { name }), onclick: () => act("add_player", { name }) }, `+ ${name}`),
          h("button", { "aria-label": tr("Forget {name}", { name }), title: tr("Forget {name}", { name }), onclick: () => act("forget_player", { name }) }, "×")))),
      h("p.advice", { class: enough && !unseated.length ? "good" : "hint" }, hint(enough, unseated, limits, films.open)),
      enough && !films.open && camera.on && warmUpButton(setup.offers_warm_up),
      h(".row",
        button(tr("House rules"), () => openSheet("rules")),
        button(tr("Handicaps"), () => openSheet("handicaps", { opened: performance.now() }), "", { disabled: !players.length }),
        !films.open && button(tr("Voices"), () => openSheet("voices"), "", { disabled: !players.length }),
        !films.open && button(tr("Microphone"), () => (openSheet("microphone"), act("test_microphone", { on: true })))),
      button(tr("Next"), next, "go big next", { disabled: !enough || unseated.length > 0 })),
  ];
}

function hint(enough, unseated, limits, filmed) {
  if (!enough) return tr("Add {min_players} to {max_players} players.", { min_players: limits.min_players, max_players: limits.max_players });
  if (filmed && unseated.length) return tr("Drag each name to where that player sits.");
  return unseated.length ? tr("Drag each name to where that player sits, or let the warm-up find them.") : h("b", tr("Everyone has a seat!"));
}

export function microphoneSheet({ wanted, problem, level, shouts }) {
  return sheet({ title: tr("Microphone test"), close: () => (closeSheet(), act("test_microphone", { on: false })) },
    h(".mic", art("thief"),
      problem
        ? h("p.advice", problem)
        : h(".mic-test",
          h("p.lead", { key: shouts, class: shouts > 0 && "pop", role: "status" }, shouts ? tr("I heard that!") : tr("Shout “Stop Thief!” from your seat.")),
          h(".meter", { vars: { level } }, h("span")))),
    toggle(tr("Listen during the game"), tr("Sound never leaves this computer. Under “Voices”, each player can teach me their shout."), wanted, (on) => act("use_microphone", { on })));
}
