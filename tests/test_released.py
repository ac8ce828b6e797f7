"""Whatever the released version answers is answered the same. See released.py."""

import json

import pytest

from released import SNAPSHOT, ask

CASES = [json.loads(line) for line in SNAPSHOT.read_text("utf-8").splitlines()]


@pytest.mark.parametrize(("call", "question", "options", "released"), CASES, ids=[case[1][:60] for case in CASES])
def test_it_answers_as_released(call, question, options, released):
    assert ask(call, question, options) == released, f"{call} {question!r} {options}"
