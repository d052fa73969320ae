"""What `run` and `run.cmd` do: make the project's own environment if need be, then run the command in it.

It keeps to old syntax, so that a Python that is too old can still say so.
"""

from __future__ import annotations

import hashlib
import importlib.util
import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# One line for each set of dependencies that has been installed to the end.
INSTALLED = ENVIRONMENT / "referee-installed.txt"
# Those that need no model, no browser and no real footage, less those that play hundreds of games.
QUICK_TESTS = (
    *("tests/rules", "tests/log", "tests/game", "tests/show/test_clips.py", "tests/project/test_languages.py"),
    "--ignore=tests/rules/test_properties.py",
    "--deselect=tests/rules/test_counts.py::test_spoilt_games_name_their_winners",
)
# Loaded by path, because the package itself needs a new Python.
SYSTEM = runpy.run_path(str(ROOT / "referee" / "base" / "system.py"))


def main(arguments: list[str]) -> int:
    obstacle = SYSTEM["unsupported"](SYSTEM["this_machine"]())
    if arguments == ["--is-python-fit"]:
        return 1 if obstacle else 0
    if obstacle:
        sys.exit(obstacle)
    if arguments[:1] == ["test"]:
        if SYSTEM["library_advice"]():
            sys.exit(SYSTEM["library_advice"]())
        install("[test]")
        os.chdir(ROOT)
        chosen = [*QUICK_TESTS, *arguments[2:]] if arguments[1:2] == ["quick"] else arguments[1:]
        return hand_over([str(PYTHON), "-m", "pytest", *chosen])
    if arguments == ["lint"]:
        install("[test,lint]")
        layers = ["-c", "from importlinter.cli import lint_imports_command as check; check()", "--no-cache"]
        ruff = (["-m", "ruff", "check"], ["-m", "ruff", "format", "--check"])
        checks = (*ruff, ["-m", "mypy"], layers, ["scripts/lint_page.py"])
        return max([subprocess.call([str(PYTHON), *check], cwd=ROOT) != 0 for check in checks])
    install("")
    # Not the referee.exe that pip makes, which Windows' Smart App Control blocks for being unsigned.
    return hand_over([str(PYTHON), "-P", "-m", "referee", *arguments])


def install(extras: str) -> None:
    """Does nothing, and needs no network, unless the dependencies have changed or the folder has moved."""
    project = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    place = hashlib.sha256(os.fsencode(ROOT)).hexdigest()
    fit = is_environment_fit()
    done = INSTALLED.read_text().split() if fit and INSTALLED.is_file() else []
    if any(line.startswith(project + place + extras.rstrip("]")) for line in done):
        return
    print("Installing the referee into .venv. This happens once, and takes a few minutes.", file=sys.stderr)
    if not fit or not PYTHON.with_name("pip.exe" if os.name == "nt" else "pip").exists():
        make_environment(afresh=not fit)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--prefer-binary"]
    if subprocess.call([*pip, "--no-compile", "--editable", "." + extras], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed, for the reason above. Check the connection, then run the same command again.")
    INSTALLED.write_text("\n".join([*(line for line in done if project + place in line), project + place + extras]))


def is_environment_fit() -> bool:
    """False if there is none, or if the Python that it was made from has been removed or will not do."""
    if Path(sys.prefix).resolve() == ENVIRONMENT.resolve():
        return True
    try:
        return not subprocess.call([str(PYTHON), __file__, "--is-python-fit"], stderr=subprocess.DEVNULL)
    except OSError:
        return False


def make_environment(afresh: bool) -> None:
    if importlib.util.find_spec("ensurepip") is None:  # Debian and Ubuntu ship it apart.
        package = f"python3.{sys.version_info[1]}-venv"
        sys.exit(f"This Python cannot make an environment. To fix that, run:\n  sudo apt-get install -y {package}")
    if subprocess.call([sys.executable, "-m", "venv", *(["--clear"] if afresh else []), str(ENVIRONMENT)]):
        sys.exit(f"Cannot make {ENVIRONMENT}. Put the referee in a folder that you can write to.")


def hand_over(command: list[str]) -> int:
    """Signals must reach the command itself, so that Ctrl-C ends a game cleanly."""
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
