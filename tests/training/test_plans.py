"""What the truth says of a clip is what its hands and cards do. Nothing here is rendered."""

import json
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from referee.log.file import read_log
from referee.rules.game import Game
from referee.rules.labels import BACK
from referee.rules.observations import Card, Slap, Take
from referee.training.moments.clips import random_recipe
from referee.training.sim.clip import plan
from referee.training.sim.film.decks import BUILT_IN
from referee.training.sim.film.film import hand_level
from referee.training.sim.plan.people import HEADING, HEIGHT, SKINS
from referee.training.sim.plan.recipe import EVERY_STYLE, HELD_OUT, Habits, Recipe
from referee.training.sim.plan.scene import CARD_THICKNESS_M, PITCH
from referee.training.sim.plan.track import heading_of, towards, wrapped
from referee.training.sim.suites import SUITES

BUSY = Habits(
    patterns=0.6,
    slips=0.15,
    undercut=0.25,
    side_by_side=0.33,
    tug=0.2,
    reaction_s=(0.24, 0.9),
    gestures=dict.fromkeys(("flinch", "hover", "point", "tidy", "spread", "drop", "lean"), 0.2),
)
TABLES = [Recipe("busy", seed, seconds=70, players=2 + seed % 5, habits=BUSY) for seed in range(6)]


@cache
def busy(index):
    return plan(TABLES[index])


@cache
def planned(suite, name):
    return plan(replace(next(recipe for recipe in SUITES[suite] if recipe.name == name), deck=BUILT_IN))


@pytest.fixture(params=range(len(TABLES)))
def clip(request):
    return busy(request.param)


def lines(clip, kind):
    return [line for line in clip.truth("deck") if line["type"] == kind]


def as_log(clip, folder):
    path = folder / "clip.truth.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in clip.truth("deck")))
    return read_log(path)


def slapping_hands(clip, slap):
    """Each player's hand that is nearest the middle once all have landed."""
    players = clip.director.scene.players
    t = slap["t"] + (slap["margin_ms"] or 0) / 1000 + 0.19
    pairs = [(players[name].main, players[name].other) for name in slap["order"]]
    return t, [min(pair, key=lambda hand: np.hypot(*hand.track.at(t)[:2]) + hand.track.at(t)[HEIGHT]) for pair in pairs]


def lying(clip, t):
    """The face-up cards that lie still near the middle, the top one last."""
    cards = [
        (label, first)
        for label, first, last in clip.director.scene.cards(t, t + 0.001)
        if label != BACK and np.abs(first[PITCH:]).max() < 0.05 and np.hypot(*(first - last)[:2]) < 0.0002
    ]
    return sorted(cards, key=lambda card: card[1][2])


def test_each_card_is_on_top_when_the_truth_says_and_not_long_before(clip):
    cards = lines(clip, "card")
    assert len(cards) > 15
    for card in cards:
        label, rest = lying(clip, card["t"] + 0.035)[-1]
        assert label == card["card"]
        earlier = [pose for _, pose in lying(clip, card["t"] - 0.15)]
        assert not any(abs(pose[2] - rest[2]) < 1e-5 and np.hypot(*(pose - rest)[:2]) < 0.01 for pose in earlier)


def test_the_first_hand_touches_the_pile_at_the_time_given_and_before_the_others(clip):
    slaps = lines(clip, "slap")
    assert len(slaps) > 5
    for slap in slaps:
        _, (first, *others) = slapping_hands(clip, slap)
        pile = lying(clip, slap["t"] - 0.01)
        top_m = pile[-1][1][2] + CARD_THICKNESS_M
        touch = first.track.at(slap["t"])
        assert touch[HEIGHT] == pytest.approx(top_m, abs=0.0025)
        assert first.track.at(slap["t"] - 0.02)[HEIGHT] > touch[HEIGHT] + 0.0005
        fingers = touch[:2] + np.outer(np.linspace(0, 0.12, 13), towards(touch[HEADING])) * first.person.size
        assert min(np.linalg.norm(fingers - pose[:2], axis=1).min() for _, pose in pile) < 0.06
        for pose in (other.track.at(slap["t"]) for other in others):
            assert pose[HEIGHT] > touch[HEIGHT] or np.hypot(*pose[:2]) > 0.2


def test_a_heap_is_drawn_in_the_order_of_landing_from_the_moment_that_the_hands_meet(clip):
    heaps = [slap for slap in lines(clip, "slap") if {"heap", "undercut"} & set(slap["tags"])]
    assert heaps
    for slap in heaps:
        settled_t, hands = slapping_hands(clip, slap)
        for t in np.arange(slap["t"] - 0.03, settled_t, 0.01):
            poses = [hand.track.at(t) for hand in hands]
            near = [(h, p) for h, p in zip(hands, poses, strict=True) if np.hypot(*(p - poses[0])[:2]) < 0.16]
            levels = [hand_level(hand, pose) for hand, pose in near]
            assert levels[0] == min(levels)
        levels = [hand_level(hand, hand.track.at(settled_t)) for hand in hands]
        assert len(near) == len(hands)
        assert levels == sorted(levels)


def test_an_undercut_hand_was_over_the_pile_before_the_winner():
    undercuts = [(busy(n), slap) for n in range(len(TABLES)) for slap in lines(busy(n), "slap") if slap["undercut"]]
    sooner = 0
    for clip, slap in undercuts:
        settled_t, hands = slapping_hands(clip, slap)
        winner, loser = (np.hypot(*(h.track.at(slap["t"] - 0.04) - h.track.at(settled_t))[:2]) for h in hands[:2])
        sooner += loser < winner
    assert len(undercuts) > 8
    assert sooner >= 0.9 * len(undercuts)


def test_hands_side_by_side_both_lie_on_the_table():
    found = 0
    for clip in map(busy, range(len(TABLES))):
        for slap in (slap for slap in lines(clip, "slap") if "side_by_side" in slap["tags"]):
            t, hands = slapping_hands(clip, slap)
            a, b = (hand.track.at(t + 0.05) for hand in hands)
            assert a[HEIGHT] == pytest.approx(b[HEIGHT], abs=0.002)
            assert np.hypot(*(a - b)[:2]) > 0.045
            found += 1
    assert found > 8


def test_arms_reach_in_from_their_seats(clip):
    for slap in lines(clip, "slap"):
        t, hands = slapping_hands(clip, slap)
        for hand in hands:
            elbow, shoulder = hand.person.arm(hand.left, hand.track.at(t)[:3], np.zeros(3))
            for joint in (elbow, shoulder):
                assert abs(wrapped(heading_of(joint) - np.radians(hand.person.clock * 30))) < np.radians(45)


def test_no_hand_jumps(clip):
    times = np.arange(0, clip.seconds, 0.02)
    for hand in clip.director.scene.hands:
        steps_m = np.linalg.norm(np.diff([hand.track.at(t)[:3] for t in times], axis=0), axis=1)
        assert steps_m.max() / 0.02 < 7  # metres a second, which a quick slap nears


def test_the_rules_count_the_cards_that_are_really_in_each_stack(clip, tmp_path):
    scene, log = clip.director.scene, as_log(clip, tmp_path)
    state = Game(log.setup, log.observations).state
    assert {p.name: p.cards for p in state.players} == {n: len(p.stack.labels) for n, p in scene.players.items()}
    assert state.pile_cards == len(scene.pile)


def test_a_truth_is_a_log_that_gives_its_own_calls(clip, tmp_path):
    log = as_log(clip, tmp_path)
    game = Game(log.setup, log.observations)
    game.finish()
    assert not log.warnings
    assert Counter((c.t, c.call, c.player) for c in game.calls) == Counter((c.t, c.call, c.player) for c in log.calls)
    assert not {"out_of_turn", "mirrored", "back_in", "unsure"} & {call.call for call in game.calls}


def test_a_seed_gives_the_same_game_and_another_seed_another():
    recipe = Recipe("short", 7, seconds=10)
    assert plan(recipe).truth("deck") == plan(recipe).truth("deck")
    assert plan(recipe).truth("deck")[1:] != plan(replace(recipe, seed=8)).truth("deck")[1:]


@pytest.mark.parametrize("name", ["three", "two-dim", "three-twice", "six"])
def test_a_whole_game_keeps_its_55_cards_and_ends_with_one_player_holding_any(name):
    clip = planned("games", name)
    scene = clip.director.scene
    stacks = [stack.labels for stack in (*(player.stack for player in scene.players.values()), *scene.spare)]
    left = Counter(label for labels in stacks for label in labels) + Counter(piece.label for piece in scene.pile)
    assert left == Counter(clip.art.boxed())
    assert left.total() == 55
    *_, win = wins = [call for call in lines(clip, "call") if call["call"] == "win"]
    assert len(wins) == len(lines(clip, "deal")) == clip.recipe.games
    assert [name for name, player in scene.players.items() if player.stack.labels] == [win["player"]]
    assert not list(scene.cards(0.5, 0.5))
    assert clip.seconds > win["t"] + 3


@pytest.mark.parametrize("name", ["three", "two-dim", "six"])
def test_the_referees_rules_agree_with_the_simulators_on_a_whole_game(name, tmp_path):
    log = as_log(clip := planned("games", name), tmp_path)
    left_over = lines(clip, "deal")[0]["left_over"]
    played = [each for each in log.observations if isinstance(each, Card | Slap | Take)]
    game = Game(log.setup, [Card(0.0, left_over, None), *played] if left_over else played)
    game.finish()
    assert Counter((c.t, c.call, c.player) for c in game.calls) == Counter((c.t, c.call, c.player) for c in log.calls)


@pytest.mark.parametrize("seed", range(12))
def test_with_every_habit_mixed_nothing_jumps_and_each_act_is_in_the_truth(seed):
    clip = plan(replace(random_recipe(seed), deck=BUILT_IN))
    scene, times = clip.director.scene, np.arange(0, clip.seconds, 0.02)
    for hand in scene.hands:
        assert np.linalg.norm(np.diff([hand.track.at(t)[:3] for t in times], axis=0), axis=1).max() / 0.02 < 7
    for kind in ("card", "take"):
        acted = [round(act.t, 3) for act in scene.acts if act.kind == kind]
        assert acted == [line["t"] for line in lines(clip, kind) if line["t"]]
    assert len({act.since_t for act in scene.acts if act.kind == "touch"}) == len(lines(clip, "slap"))


def test_a_card_that_misses_lies_clear_of_the_pile_until_it_is_pushed_on():
    clip = planned("life", "miss")
    for card in (card for card in lines(clip, "card") if "until" in card):
        (label, fell), (same, pushed) = (lying(clip, card[key] + 0.04)[-1] for key in ("t", "until"))
        assert label == same == card["card"]
        assert np.hypot(*(fell - pushed)[:2]) > 0.035


def test_with_elbows_out_a_forearm_does_not_point_at_its_seat():
    def wide_deg(name):
        angles = []
        for hand in planned("life", name).director.scene.hands:
            wrist = np.array([*hand.person.place(0.08, 0), 0.03])
            elbow, _ = hand.person.arm(hand.left, wrist, np.zeros(3))
            angles.append(abs(wrapped(heading_of(elbow - wrist) - hand.person.bearing)))
        return np.degrees(np.mean(angles))

    assert wide_deg("elbows") > wide_deg("slide") + 20


@pytest.mark.parametrize(
    ("suite", "name", "shown", "least"),
    [
        ("cards", "same-food", "same_food", 4),
        ("cards", "square", "square", 6),
        ("cards", "beside", "beside", 3),
        ("cards", "pile-of-25", "tall_pile", 10),
        ("cards", "quick-slap", "quick_slap", 6),
        ("cards", "scatter", "after_scatter", 2),
        ("cards", "tidying", "tidy", 2),
        ("cards", "held-stacks", "held_stack", 10),
        ("cards", "dropped-cards", "dropped", 2),
        ("cards", "leaning-head", "lean", 2),
        ("cards", "lamp-off", "lamp_off", 1),
        ("cards", "bumped-camera", "bump", 2),
        *(("life", name, name.replace("-", "_"), 2) for name in ("both", "crowd", "tug", "spread", "point", "reach")),
        *(("life", name, name.replace("-", "_"), 2) for name in ("lean", "miss", "own-slap", "taken-back")),
        ("life", "two-in-hand", "two_in_hand", 2),
        ("life", "sideways", "sideways", 8),
        ("life", "hover-first", "hover", 2),
        ("life", "pause", "idle", 1),
        ("life", "deal", "deal", 1),
        ("slaps", "either-hand", "left_hand", 4),
        ("slaps", "small-hands", "small_hand", 14),
        ("slaps", "three-hands", "three_hands", 10),
        ("slaps", "side-by-side", "side_by_side", 8),
        ("slaps", "undercut", "undercut", 8),
        *(("slaps", "not-slaps", kind, 1) for kind in ("flinch", "hover", "point", "tidy", "spread", "tug")),
    ],
)
def test_a_scenario_shows_what_it_is_named_for(suite, name, shown, least):
    truth = planned(suite, name).truth("deck")
    assert sum(shown in (line["type"], *line.get("tags", ())) for line in truth) >= least


def test_the_slap_suite_has_300_slaps_of_every_skin_and_style():
    slaps = [slap for recipe in SUITES["slaps"] for slap in lines(planned("slaps", recipe.name), "slap")]
    assert len(slaps) >= 300
    assert min(Counter(slap["skin"] for slap in slaps)[skin] for skin in SKINS) >= 25
    assert {slap["styles"][0] for slap in slaps} >= set(EVERY_STYLE.slaps)
    assert sum((slap["margin_ms"] or 99) < 33 for slap in slaps) >= 60


def test_what_may_be_tuned_on_has_no_held_out_style_and_no_seed_of_the_rest():
    held_out = {*HELD_OUT.flips, *HELD_OUT.slaps, *HELD_OUT.takes}
    for recipe in (*SUITES["tune"], *SUITES["clips"], *SUITES["demo"]):
        assert not held_out & {*recipe.styles.flips, *recipe.styles.slaps, *recipe.styles.takes}
    # The warm-up is at the short game's table.
    seeds = [recipe.seed for name, recipes in SUITES.items() for recipe in recipes if name != "warm-up"]
    assert len(seeds) == len(set(seeds))
