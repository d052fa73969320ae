"""The networks and readers of vision, which are slow to load, and which every pile shares."""

from referee.base.stopwatch import Stopwatch
from referee.cards.deck.faces import Faces
from referee.cards.find.finder import CardFinder
from referee.vision.closeup.moments import MomentsNetwork
from referee.vision.closeup.shots import ArmNetwork
from referee.vision.evidence import Weights
from referee.vision.pile.backs import Backs
from referee.vision.pile.looks import Looker
from referee.vision.slap.judge import SlapJudge


class Stages:
    def __init__(self, faces: Faces, weights: Weights | None = None, arms: ArmNetwork | None = None) -> None:
        self.stopwatch, self.weights = Stopwatch(), weights or Weights()
        self.arms, self.moments, self.finder = arms or ArmNetwork(), MomentsNetwork(), CardFinder()
        self.backs = Backs()
        self.looker = Looker(faces, self.backs, self.finder, self.stopwatch)
        self.judge = SlapJudge(self.weights, self.stopwatch)
