// Set-up: how each name is said, and what each player's shout sounds like.

import { h } from "./dom.js";
import { button, playerButton, sheet } from "./parts.js";
import { browserSpeaks, sayNow } from "./speech.js";
import { act, actEachTime, changeSheet, closeSheet, ui } from "./store.js";
import { typeBox } from "./typing.js";
import { tr } from "./words.js";

export function voicesSheet(state) {
  const { players, voices, microphone } = state.setup;
  const { name } = players.find((player) => player.name === ui.sheet.player) ?? players[0] ?? {};
  if (name === undefined) return null;
  const { spelling, recorded, taught } = voices.players.find((player) => player.name === name);
  const recording = voices.recording?.name === name ? voices.recording : null;
  const hear = (text) => (browserSpeaks(state) ? sayNow(text) : actEachTime("say_name", { name }));
  const listen = async (action) => (await actEachTime("test_microphone", { on: true })) && actEachTime(action, { name });
  const stopListening = () => actEachTime("test_microphone", { on: false });
  const respell = async (text) => (await act("respell_name", { name, spelling: text })) && (hear(text), true);
  const prompt = (words) => microphone.problem
    ? h("p.advice", microphone.problem)
    : h(".mic-test", h("p.lead", { role: "status", key: words }, words), h(".meter", { vars: { level: microphone.level } }, h("span")));
  const tab = (player) => playerButton(player, () => (stopListening(), changeSheet({ player: player.name })), { chosen: player.name === name });
  return sheet({ title: tr("Names and voices"), close: () => (closeSheet(), stopListening()) },
    h(".row.voice-tabs", players.map(tab)),
    h("h3", tr("How I say {name}", { name })),
    h(".row",
      button(tr("Hear it"), () => hear(spelling || name), "sun", { disabled: state.mute }),
      button(tr("Record it"), () => listen("record_name")),
      recorded ? h("small", tr("I play your recording.")) : spelling && h("small", tr("I read it as: {name}", { name: spelling }))),
    recording?.kind === "name" && prompt(tr("Say the name now.")),
    voices.problem && h("p.advice", voices.problem),
    typeBox({ label: tr("Spell it as it sounds"), about: name, placeholder: tr("Spell it as it sounds"), verb: tr("Respell"), maxlength: voices.spelling_chars }, respell),
    h("h3", tr("How {name} shouts", { name })),
    recording?.kind === "shout"
      ? prompt(tr("Shout “Stop Thief!” from your seat. Heard: {heard} of {wanted}.", { heard: recording.heard, wanted: voices.shouts }))
      : h(".row", button(taught ? tr("Teach it again") : tr("Teach the shout"), () => listen("teach_shout"), "sun"),
        h("small", { role: "status" }, taught ? tr("I know this voice.") : tr("Three shouts, and I can tell who caught a Thief."))),
    h(".row",
      button(tr("Forget this voice"), () => actEachTime("forget_voice", { name }), "quiet", { disabled: !(taught || recorded || spelling) }),
      button(tr("Forget all voices"), () => actEachTime("forget_voice", { name: null }), "quiet"),
      h("small", tr("Voices are kept on this computer only."))));
}
