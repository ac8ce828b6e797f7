"""The engine's side of the Web Worker. An import of a package that is not there yet asks the worker to fetch it."""

import json
import sys
from collections.abc import Collection

from exactdice.errors import DiceError
from exactdice.web.api import Progress, respond
from exactdice.web.wording import ABSENT


class _AbsentError(DiceError, ModuleNotFoundError):
    """To the engine it is one more reason why there are no bounds, so it may still find the fraction."""


class _Absent:
    """The last of the finders of modules. It knows the packages that the site does not have, by their titles."""

    def __init__(self, titles: dict[str, str]) -> None:
        self.titles = titles

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self.titles:
            raise _AbsentError(f"this needs {self.titles[name]}, {ABSENT}")


def do_without(titles: str) -> None:
    sys.meta_path.append(_Absent(json.loads(titles)))


def answer(request: str, fetchable: Collection[str], progress: Progress) -> str:
    """The answer; or the package that it `needs`, after which it must be asked again."""
    try:
        return json.dumps({"answer": respond(json.loads(request), progress)})
    except ModuleNotFoundError as error:
        if error.name not in fetchable:
            raise
        return json.dumps({"needs": error.name})
