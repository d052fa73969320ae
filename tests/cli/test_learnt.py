from referee.game import taught
from referee.rules.observations import Calibration
from tests.game.fakes import lines_of, write_video
from tests.rules.script import THREE


def test_a_replay_uses_what_was_learnt_only_if_asked_and_its_log_says_so(run, sees, tmp_path):
    taught.update("Lid camera", calibrations=[Calibration(0, "card", -6, 2)])
    video = write_video(tmp_path / "game.mp4", 4)

    def replayed(source, name, *options):
        sees("Ann:egg~0.99 Bo:egg~0.99 Cy,Bo!")
        assert run("replay", source, "--players", THREE, "--events", name, "--mute", *options).code == 0
        used = [line["offset"] for line in lines_of(tmp_path / name, "calibration")]
        return used, [line["call"] for line in lines_of(tmp_path / name, "call")]

    assert replayed(video, "plain.jsonl") == ([], ["double_decker"])
    assert replayed(video, "learnt.jsonl", "--learnt") == ([-6], ["unsure"])
    taught.forget("Lid camera")
    assert replayed("learnt.jsonl", "again.jsonl") == ([-6], ["unsure"])
    refused = run("replay", "learnt.jsonl", "--learnt")
    assert (refused.code, "--learnt is for a video" in refused.err) == (2, True)
