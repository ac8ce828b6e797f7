"""Random questions from the whole grammar, small enough to enumerate."""

from math import comb

SIGNS = ["==", "!=", "<", "<=", ">", ">="]
DICE = ["d2", "d3", "d4", "d4", "d6", "dF", "d{1,2,2,5}", "d{0..2}", "d{1:1,2:1/2,4:3}", "d{0.5,1,1.5,2}", "d{-2,1,3}"]


class Questions:
    def __init__(self, random, dice=7, exploding=0.15, kinds=DICE):
        self.random, self.dice_left, self.exploding, self.kinds = random, dice, exploding, kinds
        self.pools, self.numbers, self.events = [], [], []

    def pick(self, *options):
        option = self.random.choice(options)
        return option() if callable(option) else option

    def small(self, low=0, high=4):
        return str(self.random.randint(low, high))

    def setting(self, low=0, high=3):
        if self.random.random() < 0.12:
            return f"({self.pick('d2', *self.numbers, *(f'count({pool}, 1)' for pool in self.pools))})"
        return self.small(low, high)

    def condition(self):
        sign = self.pick(">=", ">", "<", "<=", "=")
        return self.pick(self.setting(1), sign + self.setting(1), f"1..{self.small(1, 2)}", f"[1,{self.small(2)}]")

    def again(self):
        if self.random.random() < self.exploding:
            return self.pick("!", "!!") + self.pick("", "", "", ">=3", "1", "[1,2]") + " "
        return self.pick("", "", "", "", "", lambda: self.pick("ro", "rr") + self.condition())

    def twice(self):
        first, second = self.again(), self.again()
        return first + second * ("!" not in first or "!" not in second)

    def dice(self):
        count = self.random.randint(1, max(1, min(4, self.dice_left))) * (self.random.random() > 0.03)
        self.dice_left -= count
        number = self.pick(*[str(count)] * 12, "(d2)", "(d3-1)")
        return number + self.pick(*self.kinds * 3, "d(d2+1)") + self.twice()

    def pool(self, depth):
        if self.pools and (self.dice_left <= 0 or self.random.random() < 0.6):
            found = self.pick(*self.pools)
        elif depth <= 0 or self.dice_left <= 0:
            found = self.dice()
        else:
            found = self.pick(
                *[self.dice] * 5,
                lambda: f"pool({self.pool(depth - 1)}, {self.pool(depth - 1)})",
                lambda: f"pool({self.pool(depth - 1)}, {self.number(depth - 1)})",
                lambda: f"{{{self.number(depth - 1)}, {self.number(depth - 1)}, {self.number(0)}}}",
                lambda: f"repeat({self.setting()}, {self.number(depth - 1)})",
                lambda: f"(if {self.event(0)} then {self.pool(0)} else {self.pool(0)})",
            )
        while self.random.random() < 0.3:
            found += (
                self.pick("kh", "kl", "dh", "dl")
                + self.setting(1)
                + (self.again() if self.random.random() < 0.1 else "")
            )
        return found

    def statistic(self, depth):
        pool = self.pool(depth)
        return self.pick(
            pool,
            pool,
            f"{self.pick('max', 'min', 'kind', 'distinct', 'straight', 'sum')}({pool})",
            f"{self.pick('max', 'min', 'kind', 'distinct', 'straight')}({pool})",
            f"{self.pick('highest', 'lowest', 'sets')}({pool}, {self.setting(1, 2)})",
            f"count({pool}, {self.condition()})",
        )

    def number(self, depth):
        if depth <= 0:
            return self.pick(*[lambda: self.statistic(0)] * 4, self.small, *self.numbers)

        def part():
            return self.number(depth - 1)

        return self.pick(
            lambda: self.statistic(depth),
            lambda: self.statistic(depth),
            lambda: f"({part()} {self.pick('+', '+', '-', '-', '*', '/', '//')} {part()})",
            lambda: f"({self.pick('2', '-1', '1/2', '-3')} * {part()} + {part()})",
            lambda: f"{self.pick('max', 'min')}({part()}, {part()})",
            lambda: f"{self.pick('abs', 'floor', 'ceil')}(({part()} - 3) / {self.small(1, 3)})",
            lambda: f"(if {self.event(depth - 1)} then {part()} else {part()})",
            lambda: f"(({self.event(depth - 1)}) + {part()})",
        )

    def event(self, depth):
        def compared():
            return f"{self.number(depth)} {self.pick(*SIGNS)} {self.small(0, 7)}"

        simple = [
            compared,
            compared,
            lambda: f"{self.number(max(depth - 1, 0))} {self.pick(*SIGNS)} {self.number(0)}",
            lambda: f"{self.small()} <= {self.number(depth)} < {self.small(3, 9)}",
            lambda: f"{self.number(depth)} in {self.pick('[2, 5]', '2..4', '[1, 3..6]')}",
            lambda: f"pattern({self.pool(0)}) {self.pick(*SIGNS)} {self.pick('[2,1]', '[1,1]', '[2,2]')}",
            *self.events,
        ]
        joined = [
            lambda: f"({self.event(depth - 1)} {self.pick('and', 'or')} {self.event(depth - 1)})",
            lambda: f"(not {self.event(depth - 1)})",
        ]
        return self.pick(*simple, *joined * 2 * (depth > 0))

    def question(self, event=False):
        names = ""
        for name in "abc"[: self.random.randint(0, 3)]:
            if self.dice_left > 0:
                make, known = self.pick(
                    *[(self.pool, self.pools)] * 4, (self.number, self.numbers), (self.event, self.events)
                )
                names += f"{name} = {make(1)}; "
                known.append(f"({name})")
        body = self.event(2) if event or self.random.random() < 0.4 else self.number(2)
        return names + body + (f" given {self.event(0)}" if self.random.random() < 0.15 else "")


class Rules:
    """Rules as games have them: a few named pools, and several statistics of each."""

    KINDS = (
        *[("d3", 3), ("d4", 4), ("d4", 4), ("d5", 5), ("d6", 6), ("d6", 6), ("dF", 3), ("d{0..3}", 4)],
        *[("d{1,2,2,5}", 3), ("d{1:1,2:1/2,4:3}", 3), ("d{0.5,1,1.5,2}", 4), ("d{-2,1,3}", 3), ("d4ro1", 4)],
    )

    def __init__(self, random, rolls=1500):
        self.random, self.rolls = random, rolls
        self.sizes, self.of_one_kind, self.numbers = {}, [], []

    def pick(self, *options):
        option = self.random.choice(options)
        return option() if callable(option) else option

    def between(self, low, high):
        return self.random.randint(low, high)

    def dice(self, rolls):
        """Dice of one kind with at most about so many sorted rolls, and how many dice they are."""
        die, faces = self.random.choice(self.KINDS)
        most = max(count for count in range(1, 7) if count == 1 or comb(count + faces - 1, count) <= rolls)
        count = self.between(max(1, most - 2), most)
        return f"{count}{die}", count

    def named_pool(self, name, rolls):
        if self.random.random() < 0.25:
            (first, some), (second, others) = self.dice(rolls**0.5), self.dice(rolls**0.5)
            text, size = f"pool({first}, {second})", some + others
        else:
            text, size = self.dice(rolls)
            self.of_one_kind.append(name)
        if self.random.random() < 0.2:
            text, size = self.kept(text, size)
        self.sizes[name] = size
        return f"{name} = {text}; "

    def kept(self, text, size):
        if size == 1:
            return text, size
        amount, how = self.between(1, size - 1), self.pick("kh", "kl", "dh", "dl")
        return f"{text}{how}{amount}", amount if how.startswith("k") else size - amount

    def name(self):
        return self.pick(*self.sizes)

    def pool(self):
        """A named pool, or a pool made from named ones, and its size."""
        name, other, luck = self.name(), self.name(), self.random.random()
        if luck < 0.15:
            return self.kept(f"({name})", self.sizes[name])
        if luck < 0.19:
            return self.kept(f"pool({name}, {other})", self.sizes[name] + self.sizes[other])
        if luck < 0.23:
            return f"pool({name}, {other})", self.sizes[name] + self.sizes[other]
        if luck < 0.26 and name in self.of_one_kind and self.sizes[name] <= 3:
            return f"({name})ro{self.pick('1', '<2', '>=3')}", self.sizes[name]
        return name, self.sizes[name]

    def count(self):
        face = self.between(1, 3)
        condition = self.pick(face, face, f">={face + 1}", f"<={face}", f"[1,{face + 1}]", f"{face}..{face + 1}")
        return f"count({self.pool()[0]}, {condition})"

    def rank(self):
        pool, size = self.pool()
        return self.pick(
            f"max({pool})", f"min({pool})", f"{self.pick('highest', 'lowest')}({pool}, {self.between(1, size)})"
        )

    def matching(self):
        pool = self.pool()[0]
        return self.pick(f"kind({pool})", f"distinct({pool})", f"straight({pool})", f"sets({pool}, 2)")

    def total(self):
        return self.pick(f"sum({self.pool()[0]})", *self.numbers)

    def beaten(self):
        return f"count({self.pool()[0]}, {self.pick('>', '>', '>=', '<', '<=', '')}{self.rank()})"

    def sorted_pairs(self):
        first, second = self.random.sample([*self.sizes] * (1 if len(self.sizes) > 1 else 2), 2)
        pairs = self.between(1, min(self.sizes[first], self.sizes[second]))
        end, sign = self.pick("highest", "highest", "lowest"), self.pick(">", ">", ">=", "<", "==")
        other_end = self.pick(*[end] * 4, "lowest") if first != second else self.pick("highest", "lowest")
        wins = [f"({end}({first}, {place}) {sign} {other_end}({second}, {place}))" for place in range(1, pairs + 1)]
        return f"({' + '.join(wins)})"

    def by_face(self):
        """One part for each face, as in "the best set", "all of these faces" or "points for triples"."""
        pool, least = self.name(), self.between(1, 2)
        counts = {face: f"count({pool}, {face})" for face in range(self.between(0, 1), self.between(3, 5))}
        return self.pick(
            f"{self.pick('max', 'max', 'min')}({', '.join(f'10 * {c} + {face}' for face, c in counts.items())})",
            f"({' + '.join(f'{face} * ({c} >= {least})' for face, c in counts.items())})",
            f"({' + '.join(f'{c} // 2' for c in counts.values())})",
            f"({' + '.join(f'min({c}, count({self.name()}, {face}))' for face, c in counts.items())})",
            f"(({' or '.join(f'{c} == {least + 1}' for c in counts.values())}) + 0)",
            f"(({' and '.join(f'{c} <= {least}' for c in counts.values())}) + 0)",
        )

    def statistic(self):
        usual = [self.count, self.count, self.rank, self.rank, self.total, self.matching]
        return self.pick(*usual, self.beaten, self.sorted_pairs, self.by_face)

    def number(self, depth):
        if depth == 0:
            return self.statistic()

        def part():
            return self.number(self.between(0, depth - 1))

        return self.pick(
            lambda: f"({part()} {self.pick('+', '-')} {part()})",
            lambda: f"({part()} + {self.pick('2', '-1', '1/2', '10')} * {part()} - {part()})",
            lambda: f"({part()} * {part()})",
            lambda: f"{self.pick('max', 'min')}({part()}, {part()})",
            lambda: f"max(0, {self.count()} - {self.count()})",
            lambda: f"abs({part()} - {part()})",
            lambda: f"({part()} // 2 + {self.pick(part, 'd3')})",
            lambda: f"(if {self.event(depth - 1)} then {part()} else {self.pick(part, part, '0', '-1')})",
            lambda: f"(({self.event(depth - 1)}) + {part()})",
        )

    def event(self, depth):
        if depth == 0:
            return self.pick(
                lambda: f"{self.count()} {self.pick('>=', '==', '<=')} {self.between(1, 2)}",
                lambda: f"{self.statistic()} {self.pick(*SIGNS)} {self.between(1, 3)}",
                lambda: f"{self.count()} {self.pick(*SIGNS)} {self.count()}",
                lambda: f"{self.rank()} {self.pick(*SIGNS)} {self.rank()}",
                lambda: f"{self.total()} {self.pick(*SIGNS)} {self.pick(self.total, self.between(3, 9))}",
                lambda: f"pattern({self.name()}) {self.pick('==', '>=', '<')} {self.pick('[2,1]', '[2,2]', '[3,1]')}",
            )
        return self.pick(
            lambda: f"({self.event(depth - 1)} and {self.event(0)})",
            lambda: f"({self.event(depth - 1)} or {self.event(0)})",
            lambda: f"({self.event(0)} and not {self.event(0)} or {self.event(0)})",
            lambda: f"{self.number(depth)} {self.pick(*SIGNS)} {self.pick(self.statistic, self.between(1, 4))}",
        )

    def question(self):
        names = "abc"[: self.pick(1, 1, 2, 2, 2, 3)]
        text = "".join(self.named_pool(name, self.rolls ** (1 / len(names))) for name in names)
        if self.random.random() < 0.25:
            text += f"t = {self.total()} + {self.pick(self.total, self.count, 'd2')}; "
            self.numbers = ["t", "t"]
        depth = self.pick(1, 1, 2)
        text += self.event(depth) if self.random.random() < 0.35 else self.number(depth)
        if self.random.random() < 0.1:
            text += f" given {self.event(0)}"
        return text
