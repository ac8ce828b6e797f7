"""A sheet's attributes and a macro's prompts, as parameters of ours."""

import re

from exactdice.errors import DiceError
from exactdice.importers.dialects.pool_text import UntranslatableError
from exactdice.language.parsing import parse


def _is_free(name: str) -> bool:
    """Whether our notation takes the whole word for a parameter."""
    try:
        return list(parse(name).parameters) == [name]
    except DiceError:
        return False


class Parameters:
    def __init__(self) -> None:
        self.sources: dict[str, tuple[str, bool]] = {}  # By our name: the tool's, and whether it is a prompt.
        self.defaults: dict[str, str] = {}

    def name_for(self, path: str, is_prompt: bool = False, default: str | None = None) -> str:
        """A prompt that stands twice is asked once, so only its first default counts."""
        name = re.sub(r"\W+", "_", path).strip("_")
        if not _is_free(name):
            name = f"sheet_{name}_"
        if name not in self.sources and default is not None:
            self.defaults[name] = default
        if self.sources.setdefault(name, (path, is_prompt)) != (path, is_prompt):
            raise UntranslatableError(f"two attributes would both be the parameter `{name}`")
        return name
