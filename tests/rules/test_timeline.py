"""Each fact is edited on its own, and the table's word about it lasts."""

import itertools
import random
from dataclasses import replace

import pytest

from referee.rules import observations as told
from referee.rules.calls import identity
from referee.rules.game import Game
from tests.rules.script import FOUR, TWO, counts, play, said, table

NAMES = ("Ann", "Bo", "Cy")
LABELS = ("egg", "egg", "jam", "ham", "thief", "muncher-1")
SEEDS = range(25)
END = 99.0


def random_game(chance, count=36):
    """Events a second apart, with doubts, gaps and a pause."""
    seen = []
    for number in range(count):
        t, name = number + 1.0, NAMES[number % 3] if chance.random() < 0.8 else chance.choice(NAMES)
        card = told.Card(t, chance.choice(LABELS), name, *chance.choices((1.0, 1.0, 0.9), k=2))
        slap = told.Slap(t, name, (name,), None, 1.0, touch_confidence=chance.choice((1.0, 0.9)))
        gap = told.Gap(t, "doubtful card", 0.4)
        seen.append(chance.choice([card] * 6 + [slap] * 2 + [told.Take(t, name), gap]))
    paused_t = chance.randrange(count) + 0.7
    return sorted([*seen, told.Pause(paused_t), told.Pause(paused_t + 1, paused=False)], key=lambda each: each.t)


def random_corrections(chance, seen):
    """No two say different things of one fact. Several may be about one event."""
    made = [told.FixCount(END, chance.choice(NAMES), 0, by=-1)]
    for t in chance.sample(range(1, 12), 2):  # early, while the third player has cards to make up the difference
        made += [told.FixCount(END, name, chance.randrange(9, 19), target=t) for name in chance.sample(NAMES, 2)]
    for event in chance.sample([each for each in seen if not isinstance(each, told.Pause)], 10):
        t, name, other, label = event.t, chance.choice(NAMES), chance.choice(NAMES), chance.choice(LABELS)
        words = {
            told.Card: [told.FixCard(END, t, label), told.FixCard(END, t, player=name)],
            told.Slap: [told.FixSlap(END, t, name), told.Overrule(END, t, other, chance.choice(("takes", "slip")))],
            told.Take: [told.FixTake(END, t, name)],
            told.Gap: [],
        }[type(event)]
        added = told.AddCard(END, t + 0.5, label), told.AddSlap(END, t + 0.5, name), told.AddTake(END, t + 0.5, name)
        words += [told.Remove(END, t, type(event).__name__.lower()), chance.choice(added)]
        made += chance.sample(words, 2)
    return made


def told_live(*observations):
    game = Game(table())
    for observation in observations:
        game.advance(observation.t)
        game.tell(observation)
        assert sum(counts(game)) + game.state.aside_cards == 55
    return game


def outcome(game):
    game.finish()
    return [(identity(call), call.text) for call in game.calls], game.state, game.history(), game.gaps


@pytest.mark.parametrize("seed", SEEDS)
def test_any_order_of_the_same_corrections_gives_the_game_of_its_log(seed):
    chance = random.Random(seed)
    seen = random_game(chance)
    corrections = random_corrections(chance, seen)
    shuffled = chance.sample(corrections, len(corrections))
    assert outcome(told_live(*seen, *shuffled)) == outcome(Game(table(), [*seen, *corrections]))


@pytest.mark.parametrize("seed", SEEDS)
def test_undo_restores_the_game_exactly(seed):
    chance = random.Random(seed)
    seen = random_game(chance)
    corrections = random_corrections(chance, seen)
    undone = told_live(*seen, *corrections, *[told.Undo(END)] * 4)
    assert outcome(undone) == outcome(Game(table(), [*seen, *corrections[:-4]]))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_correction_survives_whatever_vision_says_later(seed):
    chance = random.Random(seed)
    seen = random_game(chance)
    cards = chance.sample([each for each in seen if isinstance(each, told.Card)], 6)
    words = [told.FixCard(END, card.t, "tuna", "Cy") for card in cards[:3]]
    words += [told.Remove(END, card.t, "card") for card in cards[3:]]
    later = []
    for card in cards:
        last = card
        for _ in range(3):
            t = card.t + chance.choice((0, 0.1, -0.1))
            new = chance.choice((replace(card, t=t, card="jam", player="Bo"), told.Gap(t, "doubtful card", 0.3), None))
            later += [told.Retract(END, last.t, type(last).__name__.lower())] if last else []
            later += [new] if new else []
            last = new

    def facts(game):
        return [(round(each.t), replace(each, t=0)) for each in (*game.history(), *game.gaps)]

    live = told_live(*seen, *words, *later)
    assert facts(live) == facts(Game(table(), [*seen, *words]))
    assert outcome(live) == outcome(Game(table(), [*seen, *words, *later]))


@pytest.mark.parametrize("seed", SEEDS)
def test_nobody_is_fined_on_a_face_that_is_still_in_doubt(seed):
    chance = random.Random(seed)
    doubted = chance.randrange(3)
    script = " ".join(f"{NAMES[n]}:{face}~{0.9 if n == doubted else 1}" for n, face in enumerate(("egg", "jam", "ham")))
    flippers = [told.FixCard(9, n + 1, player=NAMES[n]) for n in range(3) if chance.random() < 0.7]
    script += f" {chance.choice(NAMES)}!"
    assert said(play(script, table(), *flippers).calls) == "unsure"
    face = told.FixCard(9, doubted + 1, "tuna")
    assert said(play(script, table(), *flippers, face).calls).startswith("slip_slap")


def test_a_face_says_nothing_of_its_flipper():
    assert play("Ann:egg~0.8~0.6", None, told.FixCard(9, 1, "jam")).history() == [told.Card(1, "jam", "Ann", None, 0.6)]


@pytest.mark.parametrize(
    ("corrections", "calls", "cards"),
    [
        ([told.FixSlap(9, 3, "Ann")], "double_decker:Ann takes:Cy", (17, 17, 20, 0)),
        ([told.FixTake(9, 4, "Bo")], "double_decker:Cy takes:Bo", (17, 19, 18, 0)),
        (
            [told.FixTake(9, 4, "Bo"), told.Overrule(9, 3, "Ann", "takes")],
            "double_decker:Ann takes:Bo",
            (17, 19, 18, 0),
        ),
        ([told.Remove(9, 4, "take"), told.AddTake(9, 5, "Ann")], "double_decker:Cy takes:Ann", (19, 17, 18, 0)),
    ],
)
def test_a_slap_and_its_take_are_two_facts(corrections, calls, cards):
    game = play("Ann:egg Bo:egg Cy,Ann! Cy<", None, *corrections)
    assert (said(game.calls), counts(game)) == (calls, cards)


def test_a_card_that_was_added_is_not_doubled_when_vision_finds_it():
    game = play("Ann:egg", None, told.AddCard(3, 2, "jam", "Bo"), finish=False)
    game.tell(told.Card(2.1, "ham", "Bo", 0.8))
    assert [card.card for card in game.history()] == ["egg", "jam"]


def test_a_card_that_is_added_in_a_pause_counts():
    game = play("Ann:egg", None, told.Pause(2), told.Pause(5, paused=False), told.AddCard(9, 4, "jam"))
    assert (counts(game), len(game.history())) == ((17, 17, 18, 2), 2)


def test_a_step_of_a_count_and_an_overrule_add_up_in_either_order():
    script = "Ann:egg Bo:jam Cy:ham Di:tuna Ann:tuna Bo! Bo<"
    step, give = told.FixCount(8, "Cy", 11, by=-1), told.Overrule(9, 6, "Cy", "takes")
    first = counts(play(script, table(FOUR), step, give))
    assert first == counts(play(script, table(FOUR), give, told.FixCount(10, "Cy", 16, by=-1))) == (12, 12, 16, 12, 0)


@pytest.mark.parametrize("take", ["Bo<", "?<"])
def test_a_slip_slap_that_is_ruled_after_the_next_lead_costs_a_card(take):
    script = f"Ann:egg Bo:egg Bo! {take} Bo:jam"
    assert counts(play(script)) == (17, 18, 18, 1)
    assert counts(play(script, None, told.Overrule(9, 3, "Bo", "slip"))) == (17, 17, 18, 2)


def test_a_pile_that_holds_a_gap_keeps_its_doubt_when_it_is_awarded():
    game = play("Ann:egg +9 ... Bo:jam Cy!", None, told.Overrule(20, 12, "Cy", "takes"))
    assert (game.state.taker, game.state.players[2].about) == ("Cy", True)


@pytest.mark.parametrize(("first", "touch", "calls"), [("Bo", 1.0, "slip_slap:Bo"), (None, 0.6, "")])
def test_where_all_slip_slappers_pay_a_hand_that_vision_does_not_vouch_for_is_spared(first, touch, calls):
    slap = told.Slap(3, first, ("Bo", "Cy"), 40, 1.0 if first else 0.5, touch_confidence=touch)
    assert said(play("Ann:egg", table(all_slip_slappers_pay=True), slap).calls) == calls


@pytest.mark.parametrize(("later", "calls"), [(0.99, "slip_slap:Bo slip_slap:Cy"), (0.9, "slip_slap:Bo")])
def test_where_all_slip_slappers_pay_a_later_hand_is_fined_if_vision_is_sure_of_it(later, calls):
    slap = told.Slap(3, "Bo", ("Bo", "Cy"), 80, 0.99, "", 0.99, later)
    assert said(play("Ann:egg", table(all_slip_slappers_pay=True), slap).calls) == calls


def test_without_munchers_nobody_is_expected_to_pay():
    game = play("Ann:muncher-3 Bo:egg", table(munchers=False))
    assert (game.calls, game.hint.due, game.hint.turns.owed) == ([], "Cy", 0)


def test_after_lost_count_steps_name_no_winner_until_the_counts_are_confirmed():
    game = play("Ann:egg +3 ... Bo:jam", table(TWO, minutes=0.1))
    assert game.state.wants_counts
    for t in (20, 21, 22):
        game.tell(told.FixCount(t, "Bo", 0, by=1))
        assert (game.state.winners, game.state.wants_counts) == ((), True)
    game.tell(told.FixCount(23, "Bo", counts(game)[1]))
    assert (game.state.winners, game.state.wants_counts) == (("Bo",), False)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_counts_of_one_time_all_hold_and_the_others_share_alike_in_any_order(seed):
    chance = random.Random(seed)
    script = "Ann:egg Bo:jam Cy:ham Di:tuna Ann:tuna Bo! Bo< Bo:egg"
    fixes = [told.FixCount(END, name, chance.randrange(5, 21), target=7) for name in chance.sample((*NAMES, "Di"), 2)]
    words = [*fixes, told.FixTake(END, 7, chance.choice(NAMES)), told.AddCard(END, 2.5, "jam")]
    games = [play(script, table(FOUR), *order) for order in itertools.permutations(words)]
    assert len({counts(game) for game in games}) == 1
    held = {player.name: player.cards for player in games[0].state_at(7).players}
    assert [held[fix.player] for fix in fixes] == [fix.cards for fix in fixes]


def test_of_counts_that_cannot_all_be_true_the_last_one_said_holds():
    fixes = [told.FixCount(END, name, cards, target=1) for name, cards in (("Ann", 30), ("Bo", 40), ("Ann", 50))]
    games = [play("Ann:egg", table(TWO), *fixes[:said]) for said in (1, 2, 3)]
    assert [counts(game) for game in games] == [(30, 23, 1), (13, 40, 1), (50, 3, 1)]


@pytest.mark.parametrize("word", [told.FixTake(9, 4, "Ann"), told.Overrule(9, 3, "Ann", "takes")])
def test_a_taker_whom_the_table_has_named_keeps_the_pile_and_whoever_led_has_laid_that_card(word):
    script = "Ann:egg~0.99 Bo:egg~0.99 Cy! Cy< Cy:jam~0.99 Ann:ham~0.99 Bo:tuna~0.99"
    assert counts(play(script)) == (16, 16, 19, 3)
    assert counts(play(script, None, word)) == (18, 16, 17, 3)


def test_the_cards_of_a_face_that_is_marked_as_the_back_were_never_played():
    game = play("Ann:egg Bo:face-1 Bo:egg Cy!", None, told.Mark(9, "face-1", "back"))
    assert (said(game.calls), counts(game), game.faces_played) == ("double_decker:Cy", (17, 17, 20, 0), ["egg"])
