"""Keeps the project's files from standing in for the modules of a hook's Python.

`python -c`, `python -m` and `python -` look in the working folder first, so a repository's json.py
would run in place of Python's own. Here that folder comes last, and only for a module that the
command asks for by name. Once code of the project runs, all is as usual.
"""

import os
import sys

# Loaded already, where importlib.machinery would add to the time of every start.
from _frozen_importlib_external import PathFinder


class Gate:
    """A finder that is asked just before the one that searches sys.path."""

    def __init__(self) -> None:
        self.folder = os.path.join(os.getcwd(), "")
        self.entry = os.getcwd() if sys.argv[0] == "-m" else ""
        self.count_at_start = sys.path.count(self.entry)
        self.is_hidden = self.is_open = False

    def find_spec(self, name: str, package_path: object = None, _: object = None) -> object:
        if self.is_open or package_path is not None:
            return None
        # Python adds the entry only after this file has run.
        if not self.is_hidden and sys.path.count(self.entry) > self.count_at_start:
            sys.path.remove(self.entry)
            self.is_hidden = True
        if not self.is_hidden:
            return None
        module, file = importer()
        if file.startswith(self.folder):
            sys.path.insert(0, self.entry)
            self.is_open = True
        elif (
            module == "runpy"
            or (module == "__main__" and not os.path.isabs(file))
            or is_argument(name)
        ):
            return PathFinder.find_spec(name, [*sys.path, self.entry])
        return None


def importer() -> "tuple[str, str]":
    """The name and the file of the module that is importing."""
    frame = sys._getframe(2)
    while frame.f_back and "importlib" in str(frame.f_globals.get("__name__")):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__")), str(frame.f_globals.get("__file__"))


def is_argument(name: str) -> bool:
    """Whether the command names the module, as `-m unittest tests.unit` does."""
    words = "".join(c if c.isalnum() or c == "_" else " " for c in " ".join(sys.argv[1:]))
    return name in words.split()


if getattr(sys, "argv", ["?"])[0] in ("-c", "-m", "-", "") and not getattr(
    sys.flags, "safe_path", 0
):
    sys.meta_path.insert(sys.meta_path.index(PathFinder), Gate())  # type: ignore[arg-type]

# This file has taken the place of the installation's own, if there is one.
sys.path.remove(os.path.dirname(__file__))
del sys.modules[__name__]
__import__(__name__)
