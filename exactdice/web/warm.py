"""Importing this asks the example's questions, so that whatever loads on first use is loaded before the forks."""

from exactdice.web.api import respond
from exactdice.web.site import example

for _index, _ in enumerate(respond({"text": example()})["questions"]):
    for _action in ("card", "has formula"):
        respond({"action": _action, "text": example(), "questions": [_index]})
