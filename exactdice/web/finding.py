"""The page's form for `find`."""

import re

from exactdice.design.searching.report import Designs
from exactdice.design.searching.search import Aim, Search
from exactdice.errors import DiceError
from exactdice.language.syntax.quoting import without_comments
from exactdice.web.documents import Document


def _candidates(text: str) -> dict[str, str]:
    """
    >>> _candidates("n = 3..10\\ndie in 6 of 0..3")
    {'n': '3..10', 'die': '6 of 0..3'}
    """
    candidates = {}
    for line in filter(str.strip, without_comments(text).split("\n")):
        parts = re.fullmatch(r"\s*(\w+)\s*(?:=|\sin\s)\s*(?:\[(.+)\]|(\S.*?))\s*", line)
        if not parts:
            raise DiceError(
                f"`{line.strip()}` gives no candidates; write a line such as `n = 1..10` or `die = 6 of 0..3`"
            )
        if re.search(r"[,;]\s*\w+\s*=[^=]", line):
            raise DiceError(f"`{line.strip()}` has several names; give each a line of its own")
        if parts[1] in candidates:
            raise DiceError(f"`{parts[1]}` has two lines of candidates")
        candidates[parts[1]] = parts[2] or parts[3]
    if not candidates:
        raise DiceError("give the candidates, a line for each name, such as `n = 1..10` or `die = 6 of 0..3`")
    return candidates


def designs_for(document: Document) -> Designs:
    """The condition and the aim may use the document's definitions and values, as the controls set them."""
    form, rules = document.request.search, document.rules
    condition, aim = [form.get(field, "").strip() for field in ("condition", "aim")]
    candidates = _candidates(form.get("candidates", ""))
    used = " ".join([condition, aim, *[one.text for one in rules.needed(f"{condition} {aim}", ())]])
    given = {name: value for name, value in document.given.items() if re.search(rf"\b{re.escape(name)}\b", used)}
    ranked = Aim(rules.question(aim), form.get("best") == "most") if aim else None
    try:
        search = Search(rules.question(condition) if condition else None, ranked, None, given | candidates, None)
    except DiceError as error:
        advice = r"add a line such as `\1 = 1..10` to the candidates"
        error.args = (re.sub(r"use --set (\w+)=5", advice, str(error)),)
        raise
    return Designs(search, document.request.style, None)
