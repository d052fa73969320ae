// Set-up, first step: a camera above the table.

import { usePhone } from "./devices.js";
import { h } from "./dom.js";
import { openFamilyData } from "./family-data.js";
import { adviceList, art, button, sheet } from "./parts.js";
import { picture } from "./picture.js";
import { actSlowly, change, openSheet } from "./store.js";
import { takeTyped, typeBox } from "./typing.js";
import { tr } from "./words.js";

const RIGS = [
  ["rig-boxes", tr("Cereal boxes"), tr("Fix the phone or webcam to a ruler with rubber bands. Lay it on two full boxes, and weigh the end down with books.")],
  ["rig-lamp", tr("A desk lamp"), tr("Strap the webcam under the shade, with the lamp off and cool. Raise the arm as high as it goes.")],
  ["rig-shelf", tr("A shelf"), tr("Clip the webcam to a shelf or a cupboard beside the table, and tilt it down. A slant of up to 30° is fine.")],
];

export function cameraStep({ camera, devices, setup, unfinished }, start) {
  const choose = (source) => actSlowly(tr("Waking the camera…"), "choose_camera", { source });
  return [
    picture(camera),
    h(".panel",
      h("h1", tr("Aim the camera")),
      unfinished.length > 0 && button(tr("Unfinished games"), () => openSheet("resume"), "sun"),
      setup.ready && lastTimeButton(tr("Play as last time"), setup, start),
      camera.on && !camera.advice.length && h("p.advice.good", h("b", camera.checked ? tr("That looks great!") : tr("Having a look…"))),
      adviceList(camera),
      button([art("rig-lamp"), tr("How do I get it above the table?")], () => openSheet("rigs"), "with-art"),
      h(".choices", { role: "group", "aria-label": tr("Cameras") },
        button(tr("Use my phone"), usePhone, "choice", { key: "phone", "aria-pressed": devices.camera }),
        setup.cameras.map(({ source, name }) => button(name, () => choose(source), "choice", { key: source, "aria-pressed": source === camera.source })),
        h(".row",
          button(tr("Look again"), () => actSlowly(tr("Looking for cameras…"), "find_cameras"), "quiet"),
          button(tr("Phones and screens"), () => openSheet("devices"), "quiet"))),
      typeBox({ label: tr("A stream's address or a video file"), placeholder: tr("or a stream's address, or a file"), verb: tr("Use"), maxlength: 2000 }, choose),
      h(".row", button(tr("Review a filmed game"), () => openSheet("film")), button(tr("What I keep"), openFamilyData)),
      button(tr("Next"), async () => (await takeTyped()) && change({ step: "players" }), "go big next", { disabled: !camera.on })),
  ];
}

export function lastTimeButton(words, { players, deck }, start) {
  return button([h("span", words), h("small", `${players.map((player) => player.name).join(", ")} · ${deck}`)], () => start("same"), "sun two-lines");
}

export function rigsSheet() {
  const figures = (rows) => h(".figures", rows.map(([name, title, text]) => h("figure", art(name), h("figcaption", h("b", title), text))));
  return sheet({ title: tr("Getting a camera above the table"), wide: true },
    h("p", tr("About 60 cm up, looking down, with the pile in the middle and everyone's arms in view. Fix it firmly: tables get slapped.")),
    figures(RIGS));
}
