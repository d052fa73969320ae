"""Seats, house rules and labels, as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee import InputError
from referee.rules.house import HouseRules
from referee.rules.labels import normalise_label
from referee.rules.rule_parsing import split_rules
from referee.rules.seats import Seat, format_seats, parse_seats


@pytest.mark.parametrize(
    ("text", "seats"),
    [
        ("Ann@6,Bo@12,Cy@1:30", [("Ann", 6), ("Bo", 0), ("Cy", 1.5)]),
        (" Mary Jo @ 06 , Олесь@7.5, ", [("Mary Jo", 6), ("Олесь", 7.5)]),
        (r"<b>Zoë</b>@3,a@b\, jr@9", [("<b>Zoë</b>", 3), ("a@b, jr", 9)]),
    ],
)
def test_seats(text, seats):
    assert parse_seats(text) == tuple(Seat(*seat) for seat in seats)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "none is given"),
        ("Ann@6", '1 is given: "Ann"'),
        ("A@1,B@2,C@3,D@4,E@5,F@6,G@7", "7 are given"),
        ("Ann@6,Bo@6:00", '"Ann" and "Bo" are on the same seat'),
        ("Ann@12,Bo@0", "same seat"),
        ("Ann@6,ann@9", '"ann" is given twice'),
        ("Zo\u00eb@6,Zoe\u0308@9", "given twice"),
        ("Ann@6,Bo", '"Bo" has no seat'),
        ("Ann@6,@9", '"@9" has no name'),
        ("Ann@6,Bo@13", '"13" of "Bo"'),
        ("Ann@6,Bo@1:60", '"1:60"'),
        ("Ann@6,Bo@nan", '"nan"'),
        ("Ann@6,B\x1bo@9", "cannot be shown"),
        ("Ann@6,B\x1bo", r'"B\\x1bo" has no seat'),
        ("Ann@6," + "o" * 41 + "@9", "longer than 40"),
        ("," * 2001, "longer than 2000"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_bad_seats(text, message):
    with pytest.raises(InputError, match=message):
        parse_seats(text)


@given(st.lists(st.tuples(st.text("ab\\,@ é\n", max_size=5), st.text("0129:.", min_size=1, max_size=2)), max_size=3))
def test_seats_are_refused_or_read_back_as_written(entries):
    try:
        seats = parse_seats(",".join(["Zed@5", *map("@".join, entries)]))
    except InputError:
        return
    assert parse_seats(format_seats(seats)) == seats


def test_rules():
    typed = ["coach=TRUE", " Grace-S = 1.5", "penalty=bottom", "cards=40", "cards=50"]
    assert HouseRules().changed(split_rules(typed)) == HouseRules(coach=True, grace_s=1.5, penalty="bottom", cards=50)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("muncher_pair=true", '"muncher_pair". The nearest is "muncher_pairs"'),
        ("coach", "has no value"),
        ("coach=maybe", 'true or false, not "maybe"'),
        ("grace_s=-1", '"-1"'),
        ("grace_s=nan", '"nan"'),
        ("minutes=0", '"0"'),
        ("cards=7.5", "whole number"),
        ("cards=1001", "2 to 1000"),
        ("penalty=under", "top or bottom"),
    ],
)
def test_bad_rules(typed, message):
    with pytest.raises(InputError, match=message):
        HouseRules().changed(split_rules([typed]))


@given(st.sampled_from(["cards", "minutes", "grace_s", "coach"]) | st.text(), st.text() | st.floats() | st.integers())
def test_a_rule_is_refused_or_survives_being_stored(name, value):
    try:
        rules = HouseRules().changed({name: value})
    except InputError:
        return
    assert HouseRules().changed(rules.differences()) == rules


@pytest.mark.parametrize(
    ("typed", "label"),
    [("Muncher 2", "muncher-2"), ("muncher_3", "muncher-3"), ("THIEF", "thief"), ("Peanut Butter", "Peanut Butter")],
)
def test_labels(typed, label):
    assert normalise_label(typed) == label
