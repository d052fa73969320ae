"""What was made by other code, or from other weights, is never taken for today's."""

import pytest

from referee.training.common import cache


@pytest.fixture
def folder_for(monkeypatch, tmp_path):
    (tmp_path / "referee").mkdir()
    (tmp_path / "hands").mkdir()
    sources = {"film": "from referee import draw", "draw": "from referee.paint import x", "paint": "", "other": ""}
    for name, source in sources.items():
        (tmp_path / f"referee/{name}.py").write_text(source)
    for name in ("arms.onnx", "hands/one.jpg"):
        (tmp_path / name).write_bytes(b"old")
    monkeypatch.setattr(cache, "_ROOT", tmp_path)
    inputs = (tmp_path / "arms.onnx", tmp_path / "hands")
    return lambda steps=5: cache.cache_folder(tmp_path / "work", "clips", "referee.film", *inputs, steps)


@pytest.mark.parametrize(
    "changed", ["referee/film.py", "referee/paint.py", "arms.onnx", "hands/one.jpg", "hands/two.jpg"]
)
def test_a_change_to_anything_that_went_in_gives_a_new_folder(folder_for, tmp_path, changed):
    before = folder_for()
    (tmp_path / changed).write_text("new = 1")
    assert folder_for() != before


def test_only_those_changes_and_the_settings_do(folder_for, tmp_path):
    before = folder_for()
    (tmp_path / "referee/other.py").write_text("new = 1")
    assert folder_for() == before != folder_for(steps=6)
