"""The syntax tree of a program. `at` is a place in its text."""

from typing import NamedTuple

Signature = tuple[str, ...]  # A function's words, with "?" for each argument.


class NumberLiteral(NamedTuple):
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


class SequencePart(NamedTuple):
    """`first..last:times`, of which only `first` is required."""

    first: "Expression"
    last: "Expression | None"
    times: "Expression | None"


class SequenceLiteral(NamedTuple):
    members: list[SequencePart]
    at: int


class Call(NamedTuple):
    signature: Signature
    arguments: "list[Expression]"
    at: int


Expression = NumberLiteral | Variable | Unary | Binary | SequenceLiteral | Call


class Assignment(NamedTuple):
    name: str
    value: Expression


class OutputStatement(NamedTuple):
    value: Expression
    name: str | None
    at: int


class ResultStatement(NamedTuple):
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


class FunctionDefinition(NamedTuple):
    signature: Signature
    names: list[str]
    kinds: str  # For each parameter n, d, s, or ? if it has no type.
    body: "list[Statement]"


class SetStatement(NamedTuple):
    name: str
    value: Expression | str
    at: int


Statement = Assignment | OutputStatement | ResultStatement | If | Loop | FunctionDefinition | SetStatement
