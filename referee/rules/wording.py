"""The words of each call: in full for the screen, and in brief, with the name first, for the voice."""

from referee.base.language import later, tr, trc, trn
from referee.rules.house import BOXED_CARDS

_TEXTS = {
    "double_decker": later("Double Decker! {player} takes {cards}."),
    "slamwich": later("Slamwich! {player} takes {cards}."),
    "thief": later("Stop Thief! {player} takes {cards}."),
    "slip_slap": later("Slip slap! {player} pays a card."),
    "forgiven": later("Slip slap! {player} is forgiven ({number} left)."),
    "tie": later("Too close to call!"),
    "muncher": later("Muncher! {player} owes {cards}."),
    "muncher_count": later("Muncher! {cards}."),
    "munched": later("Munched! {player} takes {cards}."),
    "out": later("{player} is out."),
    "win": later("{player} wins!"),
    "countdown": later("{number} more."),
    "out_of_turn": later("Out of turn, {player}."),
    "unsure": later("I am not sure. Whoever takes the pile has it."),
    "who_shouted": later("{player} was first. Who shouted Stop Thief?"),
    "who_first": later("{pattern} Who was first?"),
    "is_thief": later("Is this the Thief?"),
    "is_muncher": later("Is this the Muncher with a {number}?"),
    "doubts_hands": later("I keep getting the first hand wrong, so you decide for now."),
    "doubts_fines": later("You keep disagreeing with my slip slaps, so I fine nobody for now."),
    "doubts_patterns": later("I keep misreading the pile, so you judge the slaps for now."),
    "doubts_munchers": later("I keep getting Munchers wrong, so you count them for now."),
    "doubts_turns": later("I keep losing track of the turns, so I blame nobody for now."),
    "sure_again": later("We agree again, so I am back to making every call."),
    "hold_still": later("I cannot follow the table. Hold the camera still, or prop it up."),
    "aim_camera": later("I cannot see the pile. Point the camera at it."),
    "cannot_read": later("I cannot read these cards. Add light, or bring the camera closer."),
    "add_light": later("It is too dark for me to see the cards. Switch on a lamp."),
    "dim_light": later("It is too bright for me to see the cards. Shade the table, or move the lamp."),
    "change_lamp": later("The light flickers, and I cannot see the cards. Turn the lamp fully up, or use another."),
    "wipe_lens": later("The picture is too hazy for me to see the cards. Wipe the lens, and check its focus."),
    "come_closer": later("The cards are too small for me to see. Bring the camera closer."),
    "clear_table": later("I cannot find the pile. Clear other cards and pictures off the table."),
    "check_connection": later("The picture breaks up, and I miss cards. Move nearer the router, or use a cable."),
    "lost_count": later("I have lost count. Count your cards, and correct a count to tell me."),
    "takes": later("{player} takes {cards}."),
    "back_in": later("{player} is back in."),
    "mirrored": later("Play is going the other way round."),
    "new_game": later("A new game!"),
    "time_up": later("Time is up!"),
    "draw": later("It is a draw!"),
    "coach_pattern": later("Look! {pattern} Slap it!"),
    "coach_turn": later("Your turn, {player}."),
    "coach_penalty": later("Put a card on the pile, {player}."),
}
# The voice never says "stop", so no microphone can take it for a player's shout.
_FULL_SPEECH = _TEXTS | {
    "thief": later("Thief caught! {player} takes {cards}."),
    "who_shouted": later("{player} was first. Who shouted?"),
    "countdown": "{more}",
    "is_muncher": later("Is this the Muncher for {cards}?"),
    "forgiven": later("Slip slap! {player} is forgiven."),
}
# The most frequent come first: a voice makes them ready in this order.
_BRIEF_SPEECH = {
    "double_decker": later("{player}! Double Decker!"),
    "slamwich": later("{player}! Slamwich!"),
    "slip_slap": later("{player}! Slip slap!"),
    "thief": later("{player}! Thief caught!"),
    "muncher": "{player}! {pay}",
    "munched": later("{player}! Munched!"),
    "takes": later("{player}! Your pile!"),
    "forgiven": later("{player}! Forgiven!"),
    "tie": later("Too close!"),
    "unsure": later("Not sure!"),
    "who_shouted": later("Who shouted?"),
    "out_of_turn": later("{player}! Out of turn!"),
    "coach_turn": later("{player}! Your turn!"),
    "coach_penalty": later("{player}! Pay a card!"),
    "lost_count": later("I have lost count."),
    "mirrored": later("Other way round!"),
}
_HEAD_START_SPEECH = later("With the head start!")
_PATTERNS = {"double_decker": later("Double Decker!"), "slamwich": later("Slamwich!"), "thief": later("A Thief!")}
_PAY = {1: later("Pay one!"), 2: later("Pay two!"), 3: later("Pay three!")}
_MORE = {1: later("One more."), 2: later("Two more.")}
# The foods are those of the built-in deck.
_CARDS = (
    *(later("thief"), later("back"), later("unknown"), later("avocado"), later("bacon"), later("banana")),
    *(later("cheese"), later("egg"), later("jam"), later("lettuce"), later("onion"), later("pickle")),
    *(later("tomato"), later("tuna")),
)
_NUMBERED = {"muncher": later("muncher {number}"), "face": later("face {number}"), "food": later("food {number}")}


def call_text(
    call: str, player: str | None = None, number: int = 0, pattern: str = "", *, head_start: bool = False
) -> str:
    """`number` is the cards taken or owed, or the slips that are still to be forgiven."""
    text = _worded(_TEXTS[call], player, number, pattern, cards_text(number))
    if not head_start:
        return text
    why = tr("The head start made it a tie.") if call == "tie" else tr("The head start decided it.")
    return f"{text} {why}"


def call_speech(
    call: str,
    player: str | None = None,
    number: int = 0,
    pattern: str = "",
    *,
    full: bool = False,
    head_start: bool = False,
) -> str:
    message = _FULL_SPEECH[call] if full else _BRIEF_SPEECH.get(call, _FULL_SPEECH[call])
    speech = _worded(message, player, number, pattern, _cards_aloud(number))
    return f"{speech} {tr(_HEAD_START_SPEECH)}" if head_start else speech


def brief_speeches(player: str) -> list[str]:
    """All that the voice can say of this player, unless calls are in full."""
    cases = list(zip(_PAY, _PATTERNS, strict=True))  # between them, each count and each pattern
    speeches = (call_speech(call, player, *case) for call in _BRIEF_SPEECH | _TEXTS for case in cases)
    return list(dict.fromkeys(filter(None, (*speeches, tr(_HEAD_START_SPEECH)))))


def full_speeches(player: str) -> list[str]:
    """The same when they are, for piles of up to a boxed deck. The smallest come first."""
    cases = [(call, *case) for case in zip(_PAY, _PATTERNS, strict=True) for call in _FULL_SPEECH]
    cases += [(call, number, "") for number in range(1, BOXED_CARDS + 1) for call in (*_PATTERNS, "munched", "takes")]
    speeches = (call_speech(call, player, number, pattern, full=True) for call, number, pattern in cases)
    return list(dict.fromkeys(filter(None, (*speeches, tr(_HEAD_START_SPEECH)))))


def cards_text(number: int) -> str:
    # Translators: what a player takes, owes or has.
    return trn("{count} card", "{count} cards", number)


def count_text(cards: int, *, about: bool) -> str:
    """A player's count, as a number alone."""
    return tr("about {count}", count=cards) if about else str(cards)


def card_words(label: str) -> str:
    """A food that the family has named keeps its spelling."""
    kind, _, number = label.partition("-")
    if kind in _NUMBERED and number.isdecimal():
        return tr(_NUMBERED[kind], number=number)
    return tr(label) if label in _CARDS else label


def _cards_aloud(number: int) -> str:
    if 1 <= number <= 3:
        return (trc("aloud", "1 card"), trc("aloud", "2 cards"), trc("aloud", "3 cards"))[number - 1]
    # Translators: for a voice that cannot read digits, leave the number out: "the whole pile".
    return trc("aloud", "{count} cards", count=number)


def _worded(message: str, player: str | None, number: int, pattern: str, cards: str) -> str:
    return tr(
        message,
        player=player or tr("The next player"),
        number=number,
        cards=cards,
        pattern=tr(_PATTERNS[pattern]) if pattern else "",
        pay=tr(_PAY[number]) if number in _PAY else "",
        more=tr(_MORE[number]) if number in _MORE else "",
    )
