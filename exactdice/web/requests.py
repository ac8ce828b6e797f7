"""What the page may ask of the engine."""

from dataclasses import dataclass, field

from exactdice.errors import DiceError
from exactdice.output.tables import SHOWS

STYLES = ("fraction", "percent", "odds")


@dataclass
class PageRequest:
    """Each request brings the whole document, so that any process can answer it."""

    action: str = "outline"
    text: str = ""
    dialect: str = ""
    values: dict[str, str] = field(default_factory=dict)  # From the controls.
    show: str = "exactly"
    style: str = "percent"
    limit: int = 1
    questions: list[int] = field(default_factory=list)  # One, or several that are compared.
    row: int = 0
    cell: list[int] = field(default_factory=list)  # Its row and its column.
    sought: str = ""  # The label of a row, or a state of a game.
    format: str = "markdown"
    full: bool = False
    search: dict[str, str] = field(default_factory=dict)  # The fields of the form for `find`.
    data: str = ""  # The bytes of a file, in base 64.


def checked(request: object) -> PageRequest:
    defaults = vars(PageRequest())
    refusal = DiceError(f"a request is an object with some of the keys {', '.join(defaults)}")
    if not isinstance(request, dict):
        raise refusal
    for key, value in request.items():
        if key not in defaults or type(value) is not type(defaults[key]):
            raise refusal
    asked = PageRequest(**request)
    if any(type(text) is not str for text in [*asked.values.values(), *asked.search.values()]):
        raise refusal
    if any(type(place) is not int or place < 0 for place in [*asked.questions, *asked.cell, asked.row]):
        raise refusal
    if asked.show not in SHOWS or asked.style not in STYLES:
        raise DiceError(f"`show` is one of {', '.join(SHOWS)}, and `style` one of {', '.join(STYLES)}")
    return asked
