"""Short ways to write forms."""

from collections.abc import Mapping, Sequence

from exactdice.language.core import forms
from exactdice.language.core.forms import Constant, Form, If, Let, Variable


def total(form: Form) -> Form:
    """The form as a value. The total goes inside what only passes a pool on."""
    if not form.is_pool:
        return form
    match form:
        case If(event, yes, no):
            return If(event, total(yes), total(no), form.at)
        case Let(variable, value, body):
            return Let(variable, value, total(body), form.at)
        case forms.Guard(event, body):
            return If(event, total(body), Constant(0, form.at), form.at)
    return forms.Total((form,), None, form.at)


def negated(form: Form, at: int) -> Form:
    return forms.Sum((form,), (-1,), at)


def added(parts: Sequence[Form], at: int) -> Form:
    return forms.Sum(tuple(parts), (1,) * len(parts), at)


def function(name: str, operands: Sequence[Form], at: int) -> Form:
    return forms.Function(tuple(operands), name, at)


def all_of(events: Sequence[Form], at: int) -> Form:
    """`and`, as a balanced tree so that a long chain stays shallow."""
    if len(events) == 1:
        return events[0]
    half = len(events) // 2
    return If(all_of(events[:half], at), all_of(events[half:], at), Constant(0, at), at)


def any_of(events: Sequence[Form], at: int) -> Form:
    """`or`, likewise."""
    if len(events) == 1:
        return events[0]
    half = len(events) // 2
    return If(any_of(events[:half], at), Constant(1, at), any_of(events[half:], at), at)


def named(bindings: Sequence[tuple[Variable, Form]], body: Form) -> Form:
    """The body under some names, each of which sees those before it."""
    for variable, value in reversed(bindings):
        body = Let(variable, value, body, body.at)
    return body


def needed(bindings: Sequence[tuple[Variable, Form]], users: Sequence[Form]) -> list[tuple[Variable, Form]]:
    """The names that some forms read, or that those names do."""
    read, kept = {variable for user in users for variable in user.reads}, []
    for variable, value in reversed(bindings):
        if variable in read:
            kept.append((variable, value))
            read.update(value.reads)
    return kept[::-1]


def replaced(root: Form, changes: Mapping[Form, Form]) -> Form:
    if root in changes:
        return changes[root]
    return root.with_parts(lambda part: replaced(part, changes))


def signed_sum(signed: Sequence[tuple[Form, int]], at: int) -> Form:
    """The terms, each with its sign, 1 or -1."""
    if not signed:
        return forms.Constant(0, at)
    return forms.Sum(tuple([term for term, _ in signed]), tuple([sign for _, sign in signed]), at)
