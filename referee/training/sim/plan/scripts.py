"""The course of a clip, from its first frame to its last."""

from referee.training.sim.film.decks import MUNCHERS, Artwork
from referee.training.sim.plan import dealing as deals
from referee.training.sim.plan.director import Director
from referee.training.sim.plan.handling import take
from referee.training.sim.plan.recipe import Recipe
from referee.training.sim.plan.scene import Player
from referee.training.sim.plan.warm_up import warm_up

DEMO_CARDS = 12
_OPENING_S = 1.0
_STILL_S = (3.0, 5.0)  # after a win


def rigged(director: Director, recipe: Recipe, art: Artwork) -> None:
    """A stretch of play from just after the deal, with cards chosen to suit the recipe."""
    scene = director.scene
    each, left_over = divmod(len(art.boxed()), len(scene.players))
    if recipe.dealt:
        labels = [art.foods[0]] * each * len(scene.players) + art.foods[:left_over]
        _deal(director, recipe, list(scene.players.values()), labels)
    else:
        _hand_out(director, [art.foods[0]] * each)
        for index in range(left_over * recipe.left_overs):
            scene.lay_at_start(art.foods[index])
    director.begin(list(scene.players)[0 if recipe.dealt else scene.rng.integers(len(scene.players))])
    while scene.t < recipe.seconds and director.slaps < recipe.slaps and not director.rules.winner:
        director.turn()


def whole(director: Director, recipe: Recipe, art: Artwork) -> None:
    """A shuffled deck, from an empty table until somebody has won. The deal passes to the left."""
    scene, rng = director.scene, director.scene.rng
    order = list(scene.players.values())
    for _ in range(recipe.games):
        if director.rules.winner:
            _clear(director, scene.players[director.rules.winner], order[-1])
            order = [*order[1:], order[0]]
        labels, favourite = art.boxed(), int(rng.integers(len(order)))
        rng.shuffle(labels)
        packet = int(rng.integers(1, 4))
        favoured = [place for place, seat in enumerate(_seats_dealt_to(labels, order, packet)) if seat == favourite]
        for index, label in enumerate(labels):
            others = [place for place in favoured if labels[place] not in MUNCHERS]
            if label in MUNCHERS and index not in favoured and others and rng.random() < recipe.habits.favourite:
                other = rng.choice(others)
                labels[index], labels[other] = labels[other], label
        _deal(director, recipe, order, labels, packet)
        director.begin(order[0].name, order[favourite].name)
        while not director.rules.winner:
            director.turn()
        scene.t += rng.uniform(*_STILL_S)


def dealing(director: Director, recipe: Recipe, art: Artwork) -> None:
    """One person turns up every face, and a few a second time, as the referee is taught a deck."""
    scene = director.scene
    labels = list(dict.fromkeys(art.boxed()))
    scene.rng.shuffle(labels)
    labels = [*labels[:9], labels[2], *labels[9:], labels[5], labels[11]]
    dealer = next(iter(scene.players.values()))
    dealer.stack.labels.extend(labels)
    dealer.stack.recount(-1)
    scene.t = _OPENING_S
    for label in labels:
        director.flip(dealer.name, label)


def demo(director: Director, recipe: Recipe, art: Artwork) -> None:
    """Four cards each, every call that a game can have, and a winner."""

    def flips(text: str) -> None:
        for entry in text.split(", "):
            director.flip(*entry.split())

    if recipe.dealt:
        _deal(director, recipe, list(director.scene.players.values()), [art.foods[0]] * DEMO_CARDS, 1)
    else:
        _hand_out(director, [art.foods[0]] * (DEMO_CARDS // 3))
    director.begin("Ann")
    flips("Ann tomato, Bo tomato")
    director.slap(["Bo", "Ann"], "heap", 0.14)
    flips("Bo egg, Cy bacon")
    director.slap(["Cy"])
    flips("Cy lettuce, Ann bacon")
    director.slap(["Ann", "Cy", "Bo"], "heap", 0.07)
    flips("Ann cheese")
    director.gesture("flinch", "Cy")
    flips("Bo thief")
    director.slap(["Ann", "Bo"], "heap", 0.1)
    flips("Ann jam, Bo jam")
    director.slap(["Ann", "Cy"], "side_by_side", 0.0)
    flips("Ann muncher-2, Bo onion, Bo avocado")
    director.gather("Ann")
    flips("Ann banana, Cy pickle, Ann tuna, Cy pickle")
    director.slap(["Ann", "Cy"], "heap", 0.12)
    director.scene.t += _STILL_S[0]


def _deal(director: Director, recipe: Recipe, order: list[Player], labels: list[str], packet: int = 3) -> None:
    """Hands that wait by the pile keep back until the cards are out."""
    scene = director.scene
    waiting = [hand for hand in scene.hands if hand.ready_m is not None]
    for hand in waiting:
        hand.track.move(scene.t - 1, 0.6, hand.pose(hand.person.place(0.36, hand.side * 0.13), 0, "relaxed"))
    # Carrying the pack round for each single card would take too long.
    style = "bring" if len(labels) / packet < 30 and scene.rng.random() < 0.6 else "skim"
    pack, t = deals.deal(scene, order, labels, scene.t + _OPENING_S, style, packet)
    if pack.labels and recipe.left_overs:
        t = deals.turn_up(scene, order[-1], pack, t)
    elif pack.labels:
        deals.put_aside(scene, order[-1], pack, t, 0.33)
    scene.marks.append(
        {"t": round(float(t), 3), "type": "deal", "left_over": scene.pile[-1].label if scene.pile else None}
    )
    scene.t = max(hand.free_t for hand in scene.hands) + scene.rng.uniform(0.5, 1.5)
    for hand in waiting:
        hand.go_home(max(scene.t - 0.5, hand.track.end_t))


def _seats_dealt_to(labels: list[str], order: list[Player], packet: int) -> list[int]:
    each = len(labels) // len(order)
    packets = [min(packet, each - dealt) for dealt in range(0, each, packet)]
    return [seat for cards in packets for seat in range(len(order)) for _ in range(cards)]


def _clear(director: Director, winner: Player, dealer: Player) -> None:
    scene = director.scene
    scene.mark(scene.t, "clearing", winner)
    if scene.pile:
        _, scene.t = take(scene, winner, winner.main, scene.t, "drag", 1.0)
    scene.t = deals.clear(scene, winner, dealer, scene.t) + scene.rng.uniform(1, 3)


def _hand_out(director: Director, labels: list[str]) -> None:
    for player in director.scene.players.values():
        player.stack.labels.extend(labels)
        player.stack.recount(-1)
    director.scene.t = _OPENING_S


SCRIPTS = {script.__name__: script for script in (rigged, whole, dealing, demo, warm_up)}
