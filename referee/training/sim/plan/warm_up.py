"""Children who do as a warm-up asks. An `ask` line in the truth marks the start of each step."""

from referee.game.warm_up.steps import steps_for
from referee.training.sim.film.decks import Artwork
from referee.training.sim.plan import slaps
from referee.training.sim.plan.director import Director
from referee.training.sim.plan.people import Hand
from referee.training.sim.plan.recipe import Recipe
from referee.training.sim.plan.scene import Player, Scene

_CARDS_EACH = 5
_OPENING_S = 1.6
_HEEDING_S = (0.7, 1.3)  # from being asked to moving
_ANSWER_S = 1.5  # from a card or a touch until the referee asks for the next thing


def warm_up(director: Director, recipe: Recipe, art: Artwork) -> None:
    scene, rng = director.scene, director.scene.rng
    foods = iter(rng.permutation(art.foods * 2).tolist())
    for player in scene.players.values():
        player.stack.labels.extend([art.foods[0]] * _CARDS_EACH)
        player.stack.recount(-1)
    scene.lay_at_start(next(foods))
    director.begin(next(iter(scene.players)))
    scene.t = _OPENING_S
    for step in steps_for(list(scene.players))[1:]:
        players = [scene.players[name] for name in step.names]
        scene.mark(scene.t, "ask", players[0], step=step.kind)
        scene.t += rng.uniform(*_HEEDING_S)
        if step.kind == "flip":
            director.flip(players[0].name, next(foods))
            scene.t = scene.acts[-1].t + _ANSWER_S
        else:
            scene.t = _slap(scene, recipe, [_hand(player, step.kind) for player in players]) + _ANSWER_S


def _hand(player: Player, kind: str) -> Hand:
    """A child who holds their stack slaps twice with the same hand."""
    return player.other if kind == "other_hand" and not player.other.holds_stack else player.main


def _slap(scene: Scene, recipe: Recipe, hands: list[Hand]) -> float:
    rng = scene.rng
    lags_s = (0.0, rng.uniform(0.02, 0.25))
    strikes = [
        slaps.Strike(hands[index], str(rng.choice(recipe.styles.slaps)), lags_s[place])
        for place, index in enumerate(rng.permutation(len(hands)))
    ]
    t = slaps.slap(scene, strikes, scene.t, 0.5, "heap")
    slaps.jolt(scene, strikes[0], t, False)
    down = [strike.hand for strike in strikes]
    slaps.withdraw(scene, down, max(hand.free_t for hand in down) + rng.uniform(0.1, 0.5))
    return t
