"""Whether a value is made of chances, and so reads well as a percentage."""

from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.words import Scaling


def is_share(question: Question) -> bool:
    """`chance(a) - chance(b)` is one, and so is `abs(chance(a) - 40%)`. A ratio of two chances is not."""
    return question.figure == "value" and "figure" in question.words and _is_share(question.body, question, ())


def _is_share(node: nodes.Node, question: Question, calling: tuple[str, ...]) -> bool:
    def each(*parts: nodes.Node) -> bool:
        varying = [part for part in parts if not isinstance(part, nodes.Literal)]
        return bool(varying) and all(_is_share(part, question, calling) for part in varying)

    match node:
        case nodes.Figure(name):
            return name == "chance"
        case nodes.Name():
            return each(question.named(node))
        case nodes.Call(name) if name not in calling:
            return _is_share(question.definitions[name].body, question, (*calling, name))
        case nodes.Product(factors, scalings):
            divisors = [factor for factor, scaling in zip(factors[1:], scalings) if scaling is not Scaling.TIMES]
            is_scaled_up = any(
                type(factor) is nodes.Literal and factor.value > 1 for factor in factors if factor not in divisors
            )
            return not is_scaled_up and all(isinstance(one, nodes.Literal) for one in divisors) and each(*factors)
        case nodes.Sum(parts) if any(isinstance(part, nodes.Local | nodes.Parameter) for part in parts):
            return each(*[part for part in parts if not isinstance(part, nodes.Local | nodes.Parameter)])
        case nodes.Sum(parts) | nodes.Group(parts) | nodes.Function("abs", parts):
            return each(*parts)
        case nodes.If() | nodes.Lookup():
            return each(*node.branches)
        case (
            nodes.Let(_, inner)
            | nodes.For(inner)
            | nodes.Rank(inner)
            | nodes.Statistic("sum", inner)
            | nodes.Power(inner)
        ):
            return each(inner)
    return False
