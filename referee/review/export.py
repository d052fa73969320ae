"""Reviewed games as an Ultralytics segmentation dataset of the cards on the pile, with the slaps as clips."""

import json
import math
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from referee.base.arrays import Image, Points
from referee.base.drafts import Draft
from referee.base.errors import InputError
from referee.base.files import MAKER, holds, unwritable
from referee.cards.find.outline import evenly, moved, overlap
from referee.evaluate.checking import Case
from referee.game.filmed import FilmedGame
from referee.log.lines import Line, line_of
from referee.log.sources import Sources, fingerprint
from referee.review.card_search import SURE_SCORE, CardSearch, CardView
from referee.review.clips import close_ups, write_clip
from referee.review.questions import answered
from referee.review.saved_moment import retimed
from referee.rules.observations import Card, Slap

SPAN_WIDTHS, SIDE_PX = 3.6, 320
_OUTLINE_POINTS = 32
_APART = 0.05  # a stack beside the pile is a card too, and must not be taught as table
_KEPT_OUT_SHARE = 0.2
_BEFORE_SLAP_S, _AFTER_SLAP_S = 0.7, 1.0
_OURS = {"data.yaml", "labels.jsonl", "slaps.jsonl", "images", "labels", "slaps"}
_DATA = """# Written by {maker}. labels.jsonl says which labels a person confirmed.
train: images/train
val: images/{val}
names:
  0: card
"""


def export_games(cases: Sequence[Case], out: Path, tell: Callable[[str], None]) -> Counter[str]:
    """An earlier export at `out` is replaced once the new one is whole. Returns how many there are of each thing."""
    try:
        _check_folder(out)
        out.parent.mkdir(parents=True, exist_ok=True)
        with Draft(out.parent) as scratch:
            counts = _write(cases, scratch, tell)
            out.mkdir(exist_ok=True)
            for name in sorted(_OURS):  # data.yaml first, by which a retry knows the folder for ours
                shutil.rmtree(out / name, ignore_errors=True)
                if (scratch / name).exists():
                    (scratch / name).replace(out / name)
    except OSError as error:
        raise unwritable(out, "dataset", error) from None
    return counts


def _check_folder(out: Path) -> None:
    if out.is_file():
        raise InputError(f"The dataset needs a folder, and {out} is a file.")
    taken = out.is_dir() and any((out / name).exists() for name in _OURS)
    if taken and not ((out / "data.yaml").is_file() and holds()(out / "data.yaml")):
        raise InputError(f"{out} holds a dataset that is not the referee's. It is left as it is: name another folder.")


def _write(cases: Sequence[Case], folder: Path, tell: Callable[[str], None]) -> Counter[str]:
    # By the footage, so that two logs of one game are never on both sides.
    prints = {case: fingerprint(case.video) for case in cases}
    games = sorted(set(prints.values()))
    kept_out = games[: math.ceil(_KEPT_OUT_SHARE * len(games))] if len(games) > 1 else []
    labels: list[Line] = []
    slaps: list[Line] = []
    for number, case in enumerate(cases, 1):
        split = "val" if prints[case] in kept_out else "train"
        filmed = FilmedGame(case.log, sources=Sources(case.videos, case.deck, case.speed))
        stem = f"{number}-{re.sub(r'[^A-Za-z0-9]+', '-', case.name).strip('-')[:40]}"
        for kind in ("images", "labels", "slaps"):
            (folder / kind / split).mkdir(parents=True, exist_ok=True)
        with closing(CardSearch(filmed.footage, filmed.deck, filmed.game.history())) as search:
            lines = list(_write_game(filmed, search, folder, f"{split}/{stem}"))
        labels += (cards := [{"game": case.name, "split": split} | line for line in lines if "image" in line])
        slaps += [{"game": case.name, "split": split} | line for line in lines if "clip" in line]
        played = sum(isinstance(event, Card) for event in filmed.game.history())
        tell(f"{case.name} ({split}): {len(cards)} of {played} cards, {len(lines) - len(cards)} slaps")
    if not any(line["split"] == "train" for line in labels):
        raise InputError("No card of the games for training could be found in its video, so there is no dataset.")
    counts = Counter(line["split"] for line in labels)
    (folder / "data.yaml").write_text(_DATA.format(maker=MAKER, val="val" if counts["val"] else "train"), "utf-8")
    for name, lines in (("labels.jsonl", labels), ("slaps.jsonl", slaps)):
        (folder / name).write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")
    return counts + Counter(slaps=len(slaps), confirmed=sum(line["confirmed"] for line in labels))


def _write_game(filmed: FilmedGame, search: CardSearch, folder: Path, stem: str) -> Iterator[Line]:
    confirmed, players = answered(filmed.game.undoable.values()), filmed.game.state.players
    names = {player.name: f"Player {number}" for number, player in enumerate(players, 1)}
    for event in filmed.game.history():
        name = f"{stem}-{round(event.t * 1000):08}"
        if isinstance(event, Card) and (view := search.find(event)):
            image, outlines = _picture(view, search)
            (folder / f"images/{name}.jpg").write_bytes(cv2.imencode(".jpg", image)[1].tobytes())
            (folder / f"labels/{name}.txt").write_text("".join(map(_label, outlines)), "utf-8")
            yield {
                "image": f"images/{name}.jpg",
                "t": round(view.frame.t, 3),
                "card": event.card,
                "confirmed": confirmed.has("card", event.t),
                "outlines_by": [view.by, *["finder"] * (len(outlines) - 1)],
            }
        elif isinstance(event, Slap) and event.t < (filmed.footage.duration_s or math.inf):
            place, footage = search.place_at(event.t), filmed.footage
            frames = close_ups(footage, place, event.t - _BEFORE_SLAP_S, event.t + _AFTER_SLAP_S)
            if times := write_clip(folder / f"slaps/{name}.mp4", frames, footage.fps):
                seats = {names[player.name]: player.clock for player in players}
                truth = line_of(retimed(event, times[0], names))
                yield {"clip": f"slaps/{name}.mp4", "seats": seats, "confirmed": confirmed.has("slap", event.t)} | truth


def _picture(view: CardView, search: CardSearch) -> tuple[Image, list[Points]]:
    """A close-up, with the outline of the top card and then those of any cards beside the pile."""
    image = view.place.close_up(view.frame.image, SPAN_WIDTHS, SIDE_PX)
    top = moved(view.outline, np.linalg.inv(view.place.to_frame(SPAN_WIDTHS, SIDE_PX)))
    finds = search.finder.find(image, SIDE_PX / SPAN_WIDTHS)
    others = [each.outline for each in finds if each.score > SURE_SCORE and overlap(each.outline, top) < _APART]
    return image, [top, *others]


def _label(outline: Points) -> str:
    shares = np.clip((evenly(outline, _OUTLINE_POINTS) + 0.5) / SIDE_PX, 0, 1)
    return f"0 {' '.join(f'{share:.4f}' for share in shares.ravel())}\n"
