"""Lints and type-checks the page's JavaScript, as part of `./run lint`. npm keeps the two tools in its own cache."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Each is one program that pins its own parts, so there is no lock file. They move only when we move them.
TOOLS = ("oxlint@1.99.0", "typescript@7.1.2")
CHECKS = (("oxlint", "--format", "unix", "referee/web/static"), ("tsc", "--project", "jsconfig.json"))


def main() -> int:
    if not (npm := shutil.which("npm")):
        sys.exit("The page's JavaScript was not checked: that needs npm, with Node.js 20.19 or later.")
    run = [npm, "exec", "--yes", "--prefer-offline", *(f"--package={tool}" for tool in TOOLS), "--"]
    return max([subprocess.call([*run, *check], cwd=ROOT) != 0 for check in CHECKS])


if __name__ == "__main__":
    sys.exit(main())
