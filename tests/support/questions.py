"""Random questions from the whole grammar, small enough to enumerate."""

import re

SIGNS = ["==", "!=", "<", "<=", ">", ">="]
DICE = ["d2", "d3", "d4", "d4", "d6", "dF", "d{1,2,2,5}", "d{0..2}", "d{1:1,2:1/2,4:3}", "d{0.5,1,1.5,2}", "d{-2,1,3}"]


class Questions:
    def __init__(self, random, dice=7, exploding=0.15, kinds=DICE):
        self.random, self.dice_left, self.exploding, self.kinds = random, dice, exploding, kinds
        self.pools, self.numbers, self.events = [], [], []

    def pick(self, *options):
        option = self.random.choice(options)
        return option() if callable(option) else option

    def chance(self, share):
        return self.random.random() < share

    def small(self, low=0, high=4):
        return str(self.random.randint(low, high))

    def setting(self, low=0, high=3):
        if self.chance(0.12):
            return f"({self.pick('d2', *self.numbers, *(f'count({pool}, 1)' for pool in self.pools))})"
        return self.small(low, high)

    def condition(self):
        sign = self.pick(">=", ">", "<", "<=", "=")
        return self.pick(self.setting(1), sign + self.setting(1), f"1..{self.small(1, 2)}", f"[1,{self.small(2)}]")

    def again(self):
        if self.chance(self.exploding):
            return self.pick("!", "!!") + self.pick("", "", "", "", "", ">=3", "1", "[1,2]") + " "
        return self.pick("", "", "", "", "", lambda: self.pick("ro", "rr") + self.condition())

    def twice(self):
        first, second = self.again(), self.again()
        return first + second * ("!" not in first or "!" not in second)

    def dice(self):
        most = max(1, min(4, self.dice_left))
        count = self.random.randint(min(2, most), most) if self.random.random() > 0.01 else 0
        self.dice_left -= count
        number = self.pick(*[str(count)] * 30, "(d2)", "(d2+1)", "(d3-1)")
        return number + self.pick(*self.kinds * 3, "d(d2+1)") + self.twice()

    def pool(self, depth):
        if self.pools and (self.dice_left <= 0 or self.chance(0.6)):
            found = self.pick(*self.pools)
        elif depth <= 0 or self.dice_left <= 0:
            found = self.dice()
        else:
            found = self.pick(
                *[self.dice] * 5,
                lambda: f"pool({self.pool(depth - 1)}, {self.pool(depth - 1)})",
                lambda: f"pool({self.pool(depth - 1)}, {self.number(depth - 1)})",
                lambda: f"{{{self.number(depth - 1)}, {self.number(depth - 1)}, {self.number(0)}}}",
                lambda: f"repeat({self.setting(0 if self.chance(0.1) else 2)}, {self.number(depth - 1)})",
                lambda: f"(if {self.event(0)} then {self.pool(0)} else {self.pool(0)})",
            )
        while self.chance(0.05 if found.startswith("1d") else 0.25):
            # Most drops are small, or the pool would often be empty.
            found += (
                self.pick(*["kh", "kl"] * 6, "dh", "dl") + self.setting(1)
                if self.chance(0.7)
                else self.pick("kh2", "kl2", "dh1", "dl1")
            )
            if self.chance(0.1):
                found += self.again()
        return found

    def statistic(self, depth):
        pool = self.pool(depth)
        if re.search(r"^1d|k[hl]1$", pool) and self.chance(0.9):
            # Most statistics of a single die are constant.
            return self.pick(pool, pool, f"max({pool})", f"count({pool}, {self.condition()})")
        return self.pick(
            pool,
            pool,
            f"{self.pick('max', 'min', 'kind', 'distinct', 'straight', 'sum')}({pool})",
            f"{self.pick('max', 'min', 'kind', 'distinct', 'straight')}({pool})",
            f"{self.pick('highest', 'lowest', 'sets')}({pool}, {self.pick(1, lambda: self.setting(1, 2))})",
            f"count({pool}, {self.condition()})",
        )

    def number(self, depth):
        if depth <= 0:
            return self.pick(*[lambda: self.statistic(0)] * 9, self.small, *self.numbers)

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
            return f"{self.number(depth)} {self.pick(*SIGNS)} {self.pick(1, 2, 2, 2, 3, 3, lambda: self.small(0, 7))}"

        simple = [
            compared,
            compared,
            lambda: f"{self.number(max(depth - 1, 0))} {self.pick(*SIGNS)} {self.number(0)}",
            lambda: f"{self.small(1, 3)} <= {self.number(depth)} < {self.small(4, 7)}",
            lambda: f"{self.number(depth)} in {self.pick('[2, 5]', '2..4', '[1, 3..6]')}",
            lambda: (
                f"pattern({self.pool(0)}) {self.pick(*SIGNS)} {self.pick('[2,1]', '[2,1]', '[1,1]', '[2]', '[2,2]')}"
            ),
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
        body = self.event(2) if event or self.chance(0.2) else self.number(2)
        return names + body + (f" given {self.event(0)}" if self.chance(0.12) else "")
