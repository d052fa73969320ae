"""Where shipped data, downloads and the user's own files live."""

import os
from pathlib import Path

import platformdirs

_APP = "slamwich-referee"
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the data inside the package; a checkout keeps it at the top level.
_SHIPPED = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent

MODELS = _SHIPPED / "models"
BUILTIN_DECK = _SHIPPED / "datasets" / "deck"
DEMO = _SHIPPED / "datasets" / "demo"
NETWORKS_VARIABLE = "REFEREE_NETWORKS"


def tuned_networks() -> Path | None:
    """The folder that `python -m referee.training tune` wrote, if the user has named one."""
    folder = os.environ.get(NETWORKS_VARIABLE)
    return Path(folder).expanduser() if folder else None


def network_file(name: str) -> Path:
    return (tuned_networks() or MODELS) / name


def cache_dir() -> Path:
    """Holds what can be downloaded or computed again. `REFEREE_CACHE` moves it."""
    return Path(os.environ.get("REFEREE_CACHE") or platformdirs.user_cache_path(_APP, appauthor=False))


def home_dir() -> Path:
    """Holds the family's settings, decks and game logs. `REFEREE_HOME` moves it."""
    return Path(os.environ.get("REFEREE_HOME") or platformdirs.user_data_path(_APP, appauthor=False))


def make_home_private() -> None:
    """Closes it to the computer's other accounts. A folder that the user has made and named keeps its own mode."""
    home_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.environ.get("REFEREE_HOME"):
        home_dir().chmod(0o700)


def typed_path(typed: str) -> str:
    """As it was pasted into a box. Windows' "Copy as path" adds quotes."""
    return os.path.expanduser(typed.strip().strip('"'))  # noqa: PTH111 - Path would spoil a stream's address
