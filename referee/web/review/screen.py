"""The review screen: a filmed game beside its timeline, with the referee's questions and the table's corrections."""

import contextlib
import json
import os
import secrets
import time
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

from referee.base.errors import InputError
from referee.base.language import tr
from referee.cards.deck.learnt import learnt_name, learnt_photos
from referee.game.filmed import slow_motion_warning
from referee.game.learning import teach_again
from referee.game.opening import is_audible, with_deck
from referee.game.referee import Referee
from referee.log.file import read_log
from referee.log.sources import Sources, named_sources
from referee.log.writer import make_room, rewrite_setup
from referee.review.deck_photos import DeckPhotos
from referee.review.judging import Judging
from referee.review.questions import Question, answered, doubts, worth_asking
from referee.rules.labels import is_unread
from referee.rules.observations import FixCount, Gap, Sighting
from referee.rules.setup import Setup
from referee.video.footage import Footage
from referee.video.frame import Frame
from referee.video.scrubber import Scrubber
from referee.web import storage
from referee.web.family_deck import FamilyDeck
from referee.web.gallery import face_name
from referee.web.match import view
from referee.web.match.corrections import Corrections
from referee.web.match.starting import labels_in
from referee.web.review import stored, timeline
from referee.web.review.faces import LearntFaces
from referee.web.services import Services

_REFRESH_S = 1.0  # between timelines while it judges: a long game's takes a while to make
_REVISED_S = 6.0  # vision may still change its mind about what is newer than this, so that is not asked about yet


class Review:
    """`timeline` is JSON, which the page fetches when `revision` has changed."""

    def __init__(
        self, film: stored.Film, footage: Footage, deck: FamilyDeck, judging: Judging, progress: stored.Progress
    ) -> None:
        self.film, self.footage, self.deck, self.judging = film, footage, deck, judging
        self.scrubber = Scrubber(footage)
        self.corrections = Corrections(judging.referee, deck)
        self.faces = LearntFaces(judging.referee, deck, self.corrections)
        self.timeline = "[]"
        self.rendered_t: float | None = None  # how far the video that is being made has come
        self._id = secrets.token_hex(4)
        self._referee, self._progress = judging.referee, progress
        self._deck_photos = DeckPhotos(film.log, deck.folder, self._referee.undoable.values())
        self._skips: list[tuple[str, int]] = []  # each question that was left, and the newest correction at the time
        self._lacks_pictures = deck.is_learning
        self._seen: object = None
        self._refreshed_at = 0.0
        self._revision = 0
        self._photos: tuple[int, list[tuple[str, Path]]] = (-1, [])
        stored.save_progress(film.log, progress)
        self._refresh()

    @classmethod
    def start(cls, services: Services, film: stored.Film, setup: Setup, folder: Path) -> Self:
        footage, deck = Footage(film.videos, film.speed), FamilyDeck(folder, film.log)
        setup = replace(setup, listening=is_audible(footage))
        if not storage.is_own_deck(folder):
            setup = with_deck(setup, deck.faces.labels, services.tell)
        setup.check()
        services.await_hand_model()
        make_room(film.log, services.tell)
        referee = Referee(setup, deck.faces, film.log, extra=Sources(film.videos, folder, film.speed).fields(film.log))
        return cls(film, footage, deck, Judging(referee, footage), stored.Progress())

    @classmethod
    def reopen(cls, services: Services, film: stored.Film) -> Self:
        footage, progress, log = Footage(film.videos, film.speed), stored.read_progress(film.log), read_log(film.log)
        for warning in log.warnings:
            services.tell(warning)
        folder = named_sources(film.log, log.header).deck
        if folder and not os.path.exists(folder) and not storage.is_own_deck(folder):  # noqa: PTH110
            raise InputError(
                tr(
                    'The deck of {log} has moved: there is no folder {folder}. Mend the log\'s "deck".',
                    log=film.log,
                    folder=folder,
                )
            )
        deck = FamilyDeck(folder or storage.new_deck_folder(), film.log, labels_in(log.observations))
        deck.leave_alone_if_played_since()
        if folder is None:  # Its faces are cut from the video, and kept as a deck.
            with contextlib.suppress(InputError):
                rewrite_setup(film.log, Sources(deck=deck.folder).fields(film.log))
        return cls(film, footage, deck, Judging.reopen(film.log, log, footage, deck.faces), progress)

    @property
    def notes(self) -> list[str]:
        deck = (*self.deck.unfit, self.deck.problem)
        lines = (self.judging.problem, self._referee.log_problem, *deck, self._deck_photos.problem, self._slow)
        return [line for line in lines if line]

    @property
    def photos(self) -> list[tuple[str, Path]]:
        """Those that the deck has learnt, from this game or any other."""
        if self._photos[0] != (revision := self._deck_photos.revision):
            self._photos = revision, learnt_photos(self.deck.folder)
        return self._photos[1]

    def step(self, _: Frame | None) -> bool:
        """Whether there is news for the page."""
        if self.judging.done:
            self._add_pictures()
        return (self.judging.done or time.monotonic() - self._refreshed_at > _REFRESH_S) and self._refresh()

    def state(self) -> dict[str, Any]:
        if self._referee.undoable != self._corrected:
            self._refresh()
        referee, (width, height) = self._referee, self.footage.size
        shown = view.table_state(self.corrections.game, referee.now) | self._shown
        shown |= {
            "id": self._id,
            "name": self.film.videos[0].name,
            "log": str(self.film.log),
            "seconds": max(self.footage.duration_s, referee.now),
            "judged_t": None if self.judging.done else round(max(0.0, referee.now), 1),
            "rendered_t": self.rendered_t,
            "place_t": self._progress.t,
            "revision": self._revision,
            "deck": self.deck.folder.name,
            "photos": [{"name": learnt_name(path), "face": face_name(label)} for label, path in self.photos],
        }
        if skip := self._skip_to_undo():
            shown |= {"undo": skip, "effect": None}
        return {"screen": "review", "camera": {"aspect": width / height}, "review": shown}

    def close(self) -> None:
        self.judging.close()
        self._deck_photos.close()
        self.scrubber.close()
        with contextlib.suppress(InputError):  # The answers are in the log, and the next review teaches them.
            teach_again(self.film.log, self._referee.labels)

    def do_keep_place(self, t: float) -> None:
        self._progress.t = t
        stored.save_progress(self.film.log, self._progress)

    def do_skip(self, question: str) -> None:
        self._progress.skipped.add(self._open(question).key)
        self._skips.append((question, max(self._referee.undoable, default=-1)))
        stored.save_progress(self.film.log, self._progress)
        self._refresh()

    def do_undo(self, change: int) -> None:
        """Leaving a question is a change like any other."""
        skip = self._skip_to_undo()
        if skip is None:
            self.corrections.do_undo(change)
            return
        if change != skip["change"]:
            raise InputError(tr("That is no longer the last change, so nothing was undone."))
        self._progress.skipped.discard(self._skips.pop()[0])
        stored.save_progress(self.film.log, self._progress)
        self._refresh()

    def do_found_card(self, question: str, card: str, player: str | None, t: float) -> None:
        """The card that a gap hid. It landed at `t`, if that is within the gap."""
        gap = self._open(question)
        is_one_card = self.corrections.is_doubtful_card(gap.t)
        landed_t = t if gap.since_t < t < gap.t else None if is_one_card else (gap.since_t + gap.t) / 2
        self.corrections.do_fill_gap(gap.t, card, player, landed_t)

    def do_set_count(self, player: str, cards: int, t: float) -> None:
        """What the player held at `t`, whatever is corrected before it."""
        self.corrections.apply(FixCount(0, player, cards, target=min(t, self._referee.now)))

    def do_take_out_photo(self, name: str) -> None:
        self._deck_photos.take_out(name)

    def _add_pictures(self) -> None:
        """To the faces of a log that was made with no deck."""
        if self._lacks_pictures:
            self._lacks_pictures, known = False, self.deck.faces.labels
            names = {face: self.corrections.name_of(face) for face in self._referee.faces_played if face not in known}
            if lacking := [face for face, name in names.items() if not is_unread(name)]:
                self._deck_photos.picture(lacking)
        while not self._deck_photos.pictures.empty():
            self.deck.add_face(*self._deck_photos.pictures.get())
            self.corrections.read_again()
            self._seen = None

    def _skip_to_undo(self) -> dict[str, Any] | None:
        if not self._skips or self._skips[-1][1] < max(self._referee.undoable, default=-1):
            return None
        return {"change": -len(self._skips), "words": tr("A question was left unanswered"), "rule": None}

    def _open(self, key: str) -> Question:
        question = next((each for each in self._questions if each.key == key), None)
        if question is None:
            raise InputError(tr("That question has been settled already."))
        return question

    def _refresh(self) -> bool:
        referee, done = self._referee, self.judging.done
        asked_until_t = float("inf") if done else referee.now - _REVISED_S
        seen = referee.revision, len(self._progress.skipped), asked_until_t // _REVISED_S if not done else None
        if seen == self._seen:
            return False
        self._seen, self._refreshed_at, self._corrected = seen, time.monotonic(), referee.undoable
        self.corrections.keep_up()
        self._deck_photos.follow(self._corrected.values())
        history, calls, settled = referee.history(), referee.calls, answered(self._corrected.values())
        events: list[Sighting | Gap] = [*history, *referee.gaps]
        events.sort(key=attrgetter("t"))
        found = [each for each in doubts(events, calls, settled) if each.t < asked_until_t]
        self._questions = worth_asking(found, referee.now, settled.questions, self._progress.skipped)
        rows = timeline.rows(events, calls, found, settled, referee.slaps_as_seen, self._corrected.values())
        self.timeline, self._revision = json.dumps(rows), self._revision + 1
        self._slow = None if self.film.speed else slow_motion_warning(history)
        self._shown: dict[str, Any] = self.corrections.state(with_cards=True) | {
            "history": [],
            "learnt": self.faces.state(),
            "questions": len(self._questions),
            "asking": timeline.asked(self._questions[0], rows, self.corrections.game) if self._questions else None,
        }
        return True
