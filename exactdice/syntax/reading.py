"""A question in plain words, with faces spelled out, because dice tools disagree about the notation."""

from collections.abc import Mapping, Sequence

from exactdice.algebra.rationals import Number, written
from exactdice.statistics import STATISTICS
from exactdice.syntax.tree import COMPARISONS, Node, Question

_COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_ORDINALS = ("", "", "second ", "third ", "fourth ", "fifth ", "sixth ", "seventh ", "eighth ", "ninth ", "tenth ")
_VERBS = {"==": "exactly", "!=": "not", "<": "less than", "<=": "at most", ">": "more than", ">=": "at least"}
_BOUNDS = {
    "==": "{}",
    "!=": "anything but {}",
    "<": "less than {}",
    "<=": "{} or less",
    ">": "more than {}",
    ">=": "{} or more",
}
_OPERATIONS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by", "//": "divided, rounding down, by"}
_FUNCTIONS = {"floor": "{} rounded down", "ceil": "{} rounded up", "abs": "the absolute value of {}"}
_KEEPS = {"kh": "keeping the highest", "kl": "keeping the lowest", "dh": "dropping the highest"}
_OPENINGS = {"probability": "the chance that", "distribution": "the distribution of"}


def reading(question: Question, values: Mapping[str, Number], depth: int | None = None) -> str:
    """The question as a sentence. Parameters without a value keep their names."""
    reader = _Reader(question, values)
    opening = _OPENINGS.get(question.ask, f"the {question.ask} of")
    body = reader.words(question.body) if question.ask == "probability" else reader.number(question.body, bare=True)
    words = f"{opening} {body}"
    if question.given:
        words += f", given that {reader.words(question.given)}"
    if question.names:
        words += ", where " + "; ".join(f"{name} is {reader.value(node)}" for name, node in question.names.items())
    if depth is not None:
        words += f" (cut off at depth {depth}: no die explodes more than {depth} time{'s' * (depth != 1)})"
    return words


def phrase(question: Question, values: Mapping[str, Number], node: Node) -> str:
    """One part of a question in words."""
    return _Reader(question, values).words(node)


def in_series(items: Sequence[str], last: str) -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else items[0]


class _Reader:
    def __init__(self, question: Question, values: Mapping[str, Number]) -> None:
        self.question, self.values = question, values

    def constant(self, node: Node) -> Number | None:
        if node.op == "add" and node.value == ("-",):
            inner = self.constant(node.args[0])
            return None if inner is None else -inner
        return node.value if node.op == "number" else self.values.get(node.value) if node.op == "parameter" else None

    def counted(self, node: Node) -> str:
        value = self.constant(node)
        return _COUNTS[value] if isinstance(value, int) and 0 <= value < len(_COUNTS) else self.number(node)

    def value(self, node: Node) -> str:
        return f"one roll of {self.words(node)}" if node.kind == "pool" else self.number(node, bare=True)

    def number(self, node: Node, bare: bool = False) -> str:
        """A node where a number is needed; in brackets, unless `bare`, if it has loose parts."""
        if node.kind == "event":
            return f"(1 if {self.words(node)}, else 0)"
        if node.kind == "pool" and node.op != "if":
            single = node.op == "dice" and self.constant(node.args[0]) == 1
            return self.words(node) if single else f"the total of {self.words(node) if bare else self.part(node)}"
        return self.words(node) if bare else self.part(node)

    def part(self, node: Node) -> str:
        loose = node.op in ("add", "multiply", "if", "and", "or", "keep", "reroll", "explode")
        return f"({self.words(node)})" if loose and self.constant(node) is None else self.words(node)

    def faces(self, pool: Node) -> Sequence[Number] | None:
        """The faces that a pool's dice can show, where that is plain."""
        pool = self.question.named(pool)
        while pool.op in ("keep", "reroll", "explode") and pool.value != "!!":
            pool = self.question.named(pool.args[0])
        if pool.op != "dice":
            return None
        sides = self.constant(pool.args[1])
        if isinstance(sides, int) and 0 < sides <= 1000:
            return range(1, sides + 1)
        return range(-1, 2) if pool.args[1].value == "F" and pool.args[1].op == "faces" else None

    def condition(self, node: Node, pool: Node | None) -> str:
        if node.value == "in":
            pairs = zip(node.args[::2], node.args[1::2])
            spans = [self.number(a) if a is b else f"{self.number(a)} to {self.number(b)}" for a, b in pairs]
            return in_series(spans, "or")
        bound, faces = self.constant(node.args[0]), pool and self.faces(pool)
        if bound is not None and faces:
            met = [written(face) for face in faces if COMPARISONS[node.value](face, bound)]
            if met and (len(met) <= 5 or node.value != "!="):
                return in_series(met, "or") if len(met) <= 5 else f"{met[0]} to {met[-1]}"
        return _BOUNDS[node.value].format(self.number(node.args[0]))

    def dice(self, count: Node, sides: Node) -> str:
        noun = "die" if self.constant(count) == 1 else "dice"
        if sides.op != "faces":
            value = self.constant(sides)
            die = f"{noun} with {self.number(sides)} sides" if value is None else f"d{written(value)}"
        elif sides.value == "F":
            die = f"Fudge {noun} (faces -1, 0 and 1)"
        else:
            die = f"{noun} with faces {in_series([self.face(*face.args) for face in sides.args], 'and')}"
        if any(part.op in ("dice", "name") for part in count.walk()):
            return f"as many {die.replace('die ', 'dice ', 1)} as {self.number(count)}"
        return f"{self.counted(count)} {die}"

    def face(self, low: Node, high: Node, weight: Node) -> str:
        span = self.number(low) if low is high else f"{self.number(low)} to {self.number(high)}"
        return span if self.constant(weight) == 1 else f"{span} (weight {self.number(weight, bare=True)})"

    def modifier(self, node: Node) -> str:
        pool, *rest = node.args
        if node.op == "keep":
            return f"{_KEEPS.get(node.value, 'dropping the lowest')} {self.counted(rest[0])}"
        faces = self.faces(pool)
        met = self.condition(rest[0], pool) if rest else written(faces[-1]) if faces else "the top face"
        if node.op == "reroll":
            return f"rerolling {met} {'once' if node.value == 'ro' else 'until it no longer shows'}"
        return f"exploding on {met} into extra dice" if node.value == "!" else f"compounding on {met}"

    def rank(self, pool: Node, which: Node, end: str) -> str:
        value = self.constant(which)
        among = in_series([self.number(arg) for arg in pool.args], "and") if pool.op == "group" else self.part(pool)
        if isinstance(value, int) and 0 < value < len(_ORDINALS):
            return f"the {_ORDINALS[value]}{end} of {among}"
        return f"die number {self.number(which)}, from the {end}, of {among}"

    def product(self, node: Node) -> str:
        if node.value == ("/",) and all(arg.op == "number" and type(arg.value) is int for arg in node.args):
            return "/".join(written(arg.value) for arg in node.args)
        rest = (f"{_OPERATIONS[sign]} {self.number(arg)}" for sign, arg in zip(node.value, node.args[1:]))
        return " ".join([self.number(node.args[0]), *rest])

    def words(self, node: Node) -> str:
        args, value = node.args, self.constant(node)
        if value is not None:
            return written(value)
        match node.op:
            case "dice":
                return self.dice(*args)
            case "keep" | "reroll" | "explode":
                return f"{self.part(args[0]) if args[0].op == 'if' else self.words(args[0])}, {self.modifier(node)}"
            case "sizes":
                return f"[{', '.join(map(written, node.value))}]"
            case "group":
                return f"the values ({'; '.join(self.number(arg, bare=True) for arg in args)})"
            case "pool":
                return f"a pool of ({'; '.join(self.words(a) if a.kind == 'pool' else self.number(a) for a in args)})"
            case "repeat":
                return f"{self.counted(args[0])} separate rolls of ({self.number(args[1], bare=True)})"
            case "statistic":
                settings = [self.condition(a, args[0]) if a.op == "condition" else self.counted(a) for a in args[1:]]
                return STATISTICS[node.value].phrase.format(pool=self.part(args[0]), setting="".join(settings))
            case "rank":
                return self.rank(args[0], args[1], node.value)
            case "function":
                return _FUNCTIONS[node.value].format(self.number(args[0]))
            case "add":
                terms = (f"{_OPERATIONS[sign]} {self.number(arg)}" for sign, arg in zip(node.value, args))
                return " ".join(terms).removeprefix("plus ")
            case "multiply":
                return self.product(node)
            case "compare":
                rest = (f"is {_VERBS[sign]} {self.number(arg)}" for sign, arg in zip(node.value, args[1:]))
                return f"{self.number(args[0])} {', which '.join(rest)}"
            case "in":
                return f"{self.number(args[0])} is {self.condition(args[1], None)}"
            case "among":
                return f"{self.part(args[0])} is {in_series([self.words(arg) for arg in args[1:]], 'or')}"
            case "not":
                return f"it is not so that {self.part(args[0])}"
            case "and" | "or":
                return f" {node.op} ".join(map(self.part, args))
            case "if":
                branches = [self.part(arg) if node.kind == "event" else self.number(arg) for arg in args[1:]]
                return f"{branches[0]} if {self.part(args[0])}, and otherwise {branches[1]}"
        return f"{node.value} holds" if node.kind == "event" else str(node.value)
