"""Folders for what is slow to make, each named after all that it was made from, so that none is ever stale."""

import ast
import hashlib
from collections.abc import Iterable
from pathlib import Path

import referee

_ROOT = Path(referee.__file__).parent.parent


def cache_folder(within: Path, kind: str, module: str, *inputs: object) -> Path:
    """For the work of this module and all of ours that it imports. A `Path` among the inputs counts by its content."""
    digest = hashlib.sha256()
    for each in (*_sources(module), *inputs):
        paths = sorted(each.rglob("*")) if isinstance(each, Path) and each.is_dir() else [each]
        for path in paths:
            if not isinstance(path, Path):
                digest.update(repr(path).encode())
            elif not path.is_dir():
                digest.update(path.read_bytes())
    folder = within / f"{kind}-{digest.hexdigest()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _sources(module: str) -> list[Path]:
    found, waiting = set[Path](), [module]
    while waiting:
        path = _ROOT.joinpath(*waiting.pop().split(".")).with_suffix(".py")
        if path not in found and path.is_file():
            found.add(path)
            waiting += _imports(path)
    return sorted(found)


def _imports(path: Path) -> Iterable[str]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("referee"):
            yield from (node.module, *(f"{node.module}.{each.name}" for each in node.names))
