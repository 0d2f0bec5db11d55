"""Keeps the project's files from standing in for the modules of a hook's Python.

`python -c`, `python -m` and `python -` look in the working folder first, so a repository's json.py
would run in place of Python's own. What the project's own code imports is left as it is, and so is
a module that a tool loads by a name from its settings.
"""

import os
import sys

# Loaded already, where importlib.machinery would add to the time of every start.
from _frozen_importlib_external import PathFinder

STANDARD = os.path.join(os.path.dirname(os.__file__), "")


class InstalledFirst:
    """A finder that is asked just before the one that searches sys.path."""

    def __init__(self, entry: str) -> None:
        self.entry = entry

    def find_spec(self, name: str, package_path: object = None, _: object = None) -> object:
        # Python's own `test` is for testing Python.
        if package_path is not None or name == "test" or self.entry not in sys.path:
            return None
        local = PathFinder.find_spec(name, [self.entry])
        file, is_spelled_out = importer(name)
        folder = os.path.join(os.path.abspath(self.entry), "")
        if not local or (file.startswith(folder) and not is_library(file)):
            return None

        rest = sys.path.copy()
        rest.remove(self.entry)
        other = PathFinder.find_spec(name, rest)
        if other:
            comes_first = is_spelled_out or is_standard(other.origin or "")
            return other if comes_first and local.origin else None
        # A library tries for an optional module, as subprocess does for msvcrt.
        later = sys.meta_path[sys.meta_path.index(PathFinder) + 1 :]
        is_optional = is_spelled_out and is_library(file) and not file.endswith("runpy.py")
        if is_optional and not any(finder.find_spec(name, None) for finder in later):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return None


def importer(name: str) -> "tuple[str, bool]":
    """The file that imports `name`, if any, and whether its code or `-m` spells that name out."""
    frame = sys._getframe(2)
    while frame.f_back and "importlib" in str(frame.f_globals.get("__name__")):
        frame = frame.f_back
    file = str(frame.f_globals.get("__file__") or "<string>")
    names = [each.partition(".")[0] for each in frame.f_code.co_names]
    is_spelled_out = name in names or file.endswith("runpy.py")
    return "" if file.startswith("<") else os.path.abspath(file), is_spelled_out


def is_standard(file: str) -> bool:
    return file.startswith(STANDARD) and "-packages" not in file


def is_library(file: str) -> bool:
    return file.startswith(STANDARD) or "site-packages" in file or "dist-packages" in file


mode = getattr(sys, "argv", ["?"])[0]
if mode in ("-c", "-m", "-", ""):
    finder = InstalledFirst(os.getcwd() if mode == "-m" else "")
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)  # type: ignore[arg-type]

# This file has taken the place of the installation's own, if there is one.
sys.path.remove(os.path.dirname(__file__))
del sys.modules[__name__]
__import__(__name__)
