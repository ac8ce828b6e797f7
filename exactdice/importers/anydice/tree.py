"""The parts of a program. `at` is a place in its text."""

from typing import NamedTuple

Signature = tuple[str, ...]  # A function's words, with "?" for each argument.


class Number(NamedTuple):
    value: int


class Variable(NamedTuple):
    name: str
    at: int


class Unary(NamedTuple):
    sign: str
    operand: "Expression"
    at: int


class Binary(NamedTuple):
    sign: str
    left: "Expression"
    right: "Expression"
    at: int


class Member(NamedTuple):
    first: "Expression"
    last: "Expression | None"
    times: "Expression | None"


class Listing(NamedTuple):
    members: list[Member]
    at: int


class Call(NamedTuple):
    signature: Signature
    arguments: "list[Expression]"
    at: int


Expression = Number | Variable | Unary | Binary | Listing | Call


class Assignment(NamedTuple):
    name: str
    value: Expression


class Output(NamedTuple):
    value: Expression
    name: str | None
    at: int


class Result(NamedTuple):
    value: Expression


class If(NamedTuple):
    condition: Expression
    yes: "list[Statement]"
    no: "list[Statement]"
    at: int


class Loop(NamedTuple):
    name: str
    over: Expression
    body: "list[Statement]"
    at: int


class Definition(NamedTuple):
    signature: Signature
    names: list[str]
    kinds: str  # For each parameter n, d, s, or ? if it has no type.
    body: "list[Statement]"


class Setting(NamedTuple):
    name: str
    value: Expression | str
    at: int


Statement = Assignment | Output | Result | If | Loop | Definition | Setting
