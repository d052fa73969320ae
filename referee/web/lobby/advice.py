"""Says in plain words what to fix about a camera."""

from referee.base.arrays import Image
from referee.base.language import retranslated, tr
from referee.game.framing import Advice, Pile, on_framing
from referee.video.capture import MIN_FPS, Camera
from referee.vision.blindness import is_dark

_MOST_LAG_S = 0.4  # on top of the judging, this makes a call late enough to notice


def too_busy() -> Advice:
    return Advice(tr("Computer too busy."), tr("I am missing pictures. Close other programs, and plug the laptop in."))


def advise(camera: Camera, image: Image, pile: Pile | None, *, wants_pile: bool) -> list[Advice]:
    """`wants_pile` says that one has been looked for, and should be there."""
    if camera.problem:
        return [Advice(tr("No picture."), retranslated(camera.problem))]
    advice = []
    if is_dark(image):
        advice.append(Advice(tr("Too dark."), tr("Switch on a lamp, and check that nothing covers the camera.")))
    if camera.starved:
        advice.append(too_busy())
    if camera.slow:
        rates = tr(
            "I get {fps} pictures a second, and close slaps need {min_fps}.",
            fps=format(camera.fps, ".0f"),
            min_fps=MIN_FPS,
        )
        advice.append(Advice(tr("Too slow."), tr("{rates} Add light: cameras slow down in a dim room.", rates=rates)))
    if camera.lag_s > _MOST_LAG_S:
        advice.append(
            Advice(tr("Lagging."), tr("The picture comes late. Move nearer the Wi-Fi router, or use a cable."))
        )
    if pile:
        advice += on_framing(pile, *image.shape[:2])
    elif wants_pile:
        advice.append(
            Advice(tr("Pile not in view."), tr("Lay a card where the pile will be, and aim the camera at it."))
        )
    return advice
