"""Random questions with figures, lookups, streaks and long runs, whose names often hide one another."""

from questions import SIGNS, Questions

MOVES = [
    "def move(s) = (s + d2) % 3",
    "def move(s) = if s <= 0 or s >= 4 then s else s + 2 * d2 - 3",
    "def move(s) = lookup(s, <=0: d3, 1: 2, 2: d{1, 3}, else: 4 + (s == 4))",
    "def move(s) = if d3 == 1 then 0 else min(s + 1, 3)",
]


class DesignQuestions(Questions):
    def __init__(self, random):
        super().__init__(random, dice=6, exploding=0, kinds=["d2", "d3", "d3", "d4", "d{0:1, 1:2}"])
        self.statements, self.ordered, self.helpers = [], [], 0

    def hiding(self, name, body):
        """The body, with a name that may stand for a pool outside."""
        before = self.pools, self.numbers, self.events, self.ordered
        self.pools, self.numbers, self.events, self.ordered = (
            [known for known in names if known.strip("()") != name] for names in before
        )
        self.numbers += [name] * 6
        text = body()
        self.pools, self.numbers, self.events, self.ordered = before
        return text

    def figure(self, depth):
        given = f" given {self.event(0)}" if self.chance(0.2) else ""
        self.dice_left += 1
        return self.pick(
            lambda: f"chance({self.event(depth)}{given})",
            lambda: f"{self.pick('mean', 'mean', 'variance', 'median')}({self.number(depth)}{given})",
            lambda: f"quantile({self.number(depth)}{given}, {self.pick('0%', '25%', '2/3', '100%')})",
            lambda: f"covariance({self.number(0)}, {self.number(depth)}{given})",
        )

    def lookup(self, depth):
        branch = self.pick(lambda: lambda: self.number(depth), lambda: self.small, lambda: lambda: self.pool(0))
        cases = [f"{self.condition()}: {branch()}" for _ in range(self.random.randint(1, 3))]
        cases += [self.pick(f"else: {branch()}", f"else: {self.small()}", f"<100: {self.small()}", "7: 0")]
        return f"lookup({self.number(depth)}, {', '.join(cases)})"

    def streak(self):
        like = self.pick("3d2", "4d3ro1", "(d3)d2", "repeat(3, d2 + d2)", "draw(3, {1:2, 2:2, 3})", *self.ordered * 6)
        return f"streak({like}, {self.pick('1', '2', '>=2', '[1, 3]', '!=2')})"

    def long_run(self):
        if not any(move in self.statements for move in MOVES):
            self.statements.append(self.pick(*MOVES))
        return f"longrun(move, {self.pick('0', '2', 'd3')})"

    def helper(self, depth):
        """A call of a new definition, which sees a pool and a number and no other name."""
        before = self.pools, self.numbers, self.events, self.ordered
        self.pools, self.numbers, self.events, self.ordered = ["(a)"], ["b"] * 4, [], []
        self.helpers += 1
        name, body = f"rule{'x' * self.helpers}", f"{self.figure(depth)} + {self.number(0)}"
        self.statements.append(f"def {name}(a, b) = {body}")
        self.pools, self.numbers, self.events, self.ordered = before
        return (
            f"{name}({self.pick('2d2', '2d3', lambda: self.pool(0))}, {self.pick('d2', '2', lambda: self.number(0))})"
        )

    def number(self, depth):
        if depth <= 0:
            return self.streak() if self.chance(0.3 if self.ordered else 0.03) else super().number(0)
        if self.chance(0.3):
            return super().number(depth)
        name, inner = self.pick("a", "b", "x"), lambda: self.number(depth - 1)
        return self.pick(
            *[lambda: self.figure(depth - 1)] * 3,
            lambda: f"({inner()} {self.pick('-', '*', '/', *SIGNS)} {self.figure(depth - 1)})",
            lambda: self.lookup(depth - 1),
            self.streak,
            self.long_run,
            lambda: self.helper(depth - 1),
            lambda: f"({name} = {inner()}; {self.hiding(name, lambda: f'{name} + {self.figure(depth - 1)}')})",
            lambda: (
                f"sum({self.hiding(name, lambda: self.figure(depth - 1))} for {name} in {self.pick('1..2', '2d2')})"
            ),
        )

    def question(self, event=False):
        if self.chance(0.3):
            self.statements.append(f"r = {self.pick('4d2', '3d3', '(d3)d2', 'draw(3, {1:2, 2:2, 3})')}")
            self.pools.append("(r)")
            self.ordered.append("r")
        for name in "ab"[: self.random.randint(0, 2)]:
            make, known = self.pick((self.pool, self.pools), (self.number, self.numbers))
            self.statements.append(f"{name} = {make(1)}")
            known.append(f"({name})")
        # A figure that stands alone would be asked for itself.
        self.body = (
            self.event(2)
            if event or self.chance(0.15)
            else f"{self.number(2)} + {self.pick(0, self.small, *self.pools)}"
        )
        return "; ".join([*self.statements, self.body])

    def in_a_game(self):
        """The latest question, as the last move of a game."""
        definitions = [statement for statement in self.statements if statement.startswith("def")]
        names = [statement for statement in self.statements if statement not in definitions]
        game = f"def play(k) = if k == 0 then ({'; '.join([*names, self.body])}) else play(k - d2 // 2)"
        return "; ".join([*definitions, game, "play(1)"])
