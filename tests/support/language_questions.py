"""Random questions with definitions, labels, tuples, loops and draws, small enough to enumerate.

Every part is made with its sort in mind, so that few questions are errors.
"""

from contextlib import contextmanager

from questions import SIGNS, Questions

SMALL_DICE = ["d2", "d2", "d3", "d3", "d3", "d4", "d4", "dF", "d{1,2,2,5}", "d{0..2}", "d{1:1,2:1/2,4:3}"]
LABELS = ["'hit'", "'miss'", "'crit'"]
SYMBOL_FACES = [
    "{'hit':2, 'miss', 'crit'}",
    "{'hit', 2*'hit', 'miss' + 'crit', 0}",
    "{0:2, 'crit' + 'hit', 'miss'}",
    "{'miss', 'hit' + 'crit'*2}",
]
TUPLE_FACES = ["{(1, 2), (2, 1), (2, 3)}", "{(0, 1):2, (1, 1), (1, 0)}"]
BAGS = ["{1..4}", "{1..3:2}", "{1:3, 2:2, 5}", "{0, 1, 1, 3, 4}"]
SYMBOL_BAGS = ["{'hit':3, 'miss':2, 'crit'}", "{'crit':2, 'hit' + 'miss':2, 0}"]
DECKS = ["{(u, v) for u in 1..3 for v in [0, 1]}", "{(1, 1):2, (1, 2), (2, 1), (3, 2)}"]
NAMES = "abcxy"  # Few, so that inner names often hide outer ones.
DEFINED = ["red", "blue", "gold"]
# Each sort has a method that makes one, and a list of the names in sight that hold one.
SORTS = {
    "pool": "pools",
    "number": "numbers",
    "event": "events",
    "label": "labels",
    "symbol_pool": "symbol_pools",
    "couple": "couples",
    "couple_pool": "couple_pools",
}
COMMON_SORTS = [*SORTS, "pool", "pool", "pool", "number", "number"]


class LanguageQuestions(Questions):
    def __init__(self, random, dice=5):
        super().__init__(random, dice, exploding=0.06, kinds=SMALL_DICE)
        self.labels, self.symbol_pools, self.couples, self.couple_pools = [], [], [], []
        self.definitions = []  # Each is a name, the sorts of its parameters and the sort that it gives.
        self.forms_left = 7

    # Names.

    def bind(self, name, sort):
        for listed in SORTS.values():
            setattr(self, listed, [other for other in getattr(self, listed) if other != f"({name})"])
        getattr(self, SORTS[sort]).append(f"({name})")

    @contextmanager
    def scope(self, sees_outside=True):
        outside = {listed: getattr(self, listed) for listed in SORTS.values()}
        vars(self).update({listed: list(names) if sees_outside else [] for listed, names in outside.items()})
        yield
        vars(self).update(outside)

    def make(self, sort, depth):
        return getattr(self, sort)(depth)

    def binding(self, names, depth):
        """`a = ...; ` or `a, b = ...; `, with names taken from the list."""
        if len(names) > 1 and self.chance(0.1):
            value, first, second = self.couple(depth), names.pop(), names.pop()
            self.bind(first, "number")
            self.bind(second, "number")
            return f"{first}, {second} = {value}; "
        name, sort = names.pop(), self.pick(*COMMON_SORTS)
        value = self.make(sort, depth)
        self.bind(name, sort)
        return f"{name} = {value}; "

    def bracket(self, sort, depth):
        with self.scope():
            names = self.random.sample(NAMES, 4)
            bindings = "".join(self.binding(names, 0) for _ in range(self.pick(1, 1, 2)))
            return f"({bindings}{self.make(sort, depth - 1)})"

    def definition(self, name):
        sort = self.pick(*COMMON_SORTS)
        parameters = self.random.sample(NAMES, self.pick(0, 0, 1, 1, 2))
        sorts = [self.pick(*COMMON_SORTS) for _ in parameters]
        left, self.dice_left = self.dice_left, self.pick(1, 2)
        forms, self.forms_left = self.forms_left, 2
        with self.scope(sees_outside=False):
            for parameter, its_sort in zip(parameters, sorts):
                self.bind(parameter, its_sort)
            body = self.make(sort, 1)
        self.dice_left, self.forms_left = left, forms
        self.definitions.append((name, sorts, sort))
        return f"def {name}({', '.join(parameters)}) = {body}; " if parameters else f"def {name} = {body}; "

    def call(self, sort):
        fitting = [(name, sorts) for name, sorts, gives in self.definitions if gives == sort]
        if not fitting:
            return None
        name, sorts = self.random.choice(fitting)
        self.dice_left -= 1
        return f"{name}({', '.join(self.make(one, 0) for one in sorts)})" if sorts else name

    def defined_dice(self, *sorts):
        names = [name for name, parameters, gives in self.definitions if gives in sorts and not parameters]
        if not names:
            return None
        self.dice_left -= 2
        return f"({self.pick(1, 2, 2, 2, 3, '(d2)', '(d3 - 1)')} {self.pick(*names)})"

    def affords(self, share):
        """Whether to use one more of the forms that make a question long."""
        if self.forms_left <= 0 or not self.chance(share):
            return False
        self.forms_left -= 1
        return True

    def of_any_sort(self, sort, depth):
        """A call, a bracket with names or a choice; or, more often, None."""
        if self.chance(0.4) and self.forms_left > 0 and (call := self.call(sort)):
            self.forms_left -= 1
            return f"({call})"
        if depth > 0 and self.affords(0.1):
            return self.bracket(sort, depth)
        if depth > 0 and self.affords(0.06):
            return f"(if {self.event(0)} then {self.make(sort, depth - 1)} else {self.make(sort, 0)})"
        return None

    # Loops.

    def clause(self, depth):
        first, second = self.random.sample(NAMES, 2)
        source, sort = self.pick(
            *[lambda: (self.pool(depth), "number")] * 4,
            lambda: (f"faces({self.pool(depth)})", "number"),
            lambda: (self.pick("1..3", "0..1", "[1, 3]", "[2, 1..2]", "1..(d3 - 1)", "[d2, 3]"), "number"),
            lambda: ("['hit', 'crit']", "label"),
            lambda: (self.symbol_pool(depth), "label"),
            lambda: (self.couple_pool(depth), "couple"),
            *[lambda: (self.couple_pool(depth), "apart")] * 2,
            lambda: (f"runs({self.pool(depth)})", "pool"),
            lambda: (f"subsets({self.pool(0)}{self.pick(', 2', ', 2', ', 1', ', d2', '')})", "pool"),
        )
        if sort == "apart":
            self.bind(first, "number")
            self.bind(second, "number")
            return f" for {first}, {second} in {source}", self.pick(first, f"({first} {self.pick(*'-*>')} {second})")
        self.bind(first, sort)
        return f" for {first} in {source}", self.number_from(first, sort)

    def number_from(self, name, sort):
        """A number that depends on the name of a loop."""
        if sort == "label":
            return self.pick(f"({name} == 'hit')", f"count({name}, 'crit')")
        if sort == "couple":
            return f"({name} {self.pick(*SIGNS)} (2, 1))"
        if sort == "pool":
            return f"{self.pick('sum', 'size', 'kind', 'distinct')}({name})"
        counts = [f"count({pool}, {self.pick('', '', '>=', '<')}{name})" for pool in self.pools]
        return self.pick(name, name, f"({name} % 2)", f"max({name}, 2)", *counts, *[f"{name} * {n}" for n in counts])

    def loop(self, sort, depth):
        with self.scope():
            clauses, value = self.clause(depth - 1)
            if self.affords(0.15):
                inner, value = self.clause(0)
                clauses += inner
            if self.chance(0.3):
                clauses += f" if {self.pick(f'{value} {self.pick(*SIGNS)} {self.small(1, 2)}', lambda: self.event(0))}"
            return self.loop_body(sort, value, depth) + clauses

    def loop_body(self, sort, value, depth):
        if sort == "event":
            return f"{value} {self.pick(*SIGNS)} {self.pick(1, 2, 2, 3, 'd2', lambda: self.number(0))}"
        if sort == "label":
            return f"(if {value} > 1 then {self.pick(*LABELS)} else {self.label(0)})"
        if sort == "couple":
            return f"({value}, {self.pick(1, 'd2', lambda: self.number(0))})"
        if sort == "pool":
            return self.pick(f"pool({value}, d2)", f"(abs({value}) > 1)d2", lambda: self.pool(0))
        return self.pick(
            *[value] * 5,
            f"{value} + d2",
            f"(if {value} < 2 then d3 else {value})",
            lambda: f"{value} {self.pick(*'+-*')} {self.number(depth - 1)}",
        )

    # Each sort.

    def dice(self):
        if self.dice_left <= 0:
            return self.pick("1d2", "1d3", "{1, 2, 2}")
        return super().dice()

    def drawn(self, pool):
        self.dice_left -= 1
        return f"draw({self.pick(1, 1, 2, 2, 2, 'd2')}, {pool})"

    def reshaped(self, sort, depth):
        """The forms that every sort of pool has."""

        def part():
            return self.make(sort, depth - 1)

        return self.pick(
            lambda: f"faces({part()})",
            lambda: f"({part()} without {part()})",
            lambda: f"({part()} without {part()})",
            lambda: self.drawn(part()),
            lambda: f"pool({part()}, {part()})",
        )

    def pool(self, depth):
        found = self.of_any_sort("pool", depth)
        if not found and self.chance(0.25):
            found = self.defined_dice("number", "pool")
        if found:
            return found + self.pick("", "", "", "", "", "kh2", "kl1", "ro1", self.again)
        if not self.affords(0.5 if depth > 0 else 0.08):
            return super().pool(depth)
        found = self.pick(
            *[lambda: self.reshaped("pool", depth)] * 4,
            *[lambda: f"{{{self.loop('number', depth)}}}"] * 4,
            lambda: f"pool({self.loop('pool', depth)})",
            lambda: f"{{{self.small()}, {self.loop('number', depth)}}}",
            lambda: f"{{{self.number(0)}:{self.pick(2, 'd2')}, 1..{self.pick(2, 'd3')}}}",
            lambda: self.drawn(self.pick(*BAGS)),
        )
        return found + self.pick("", "", "", "", "", "kh2", "kl2", "dl1", "kh(d2)")

    def symbol_pool(self, depth):
        if self.symbol_pools and self.chance(0.7):
            return self.pick(*self.symbol_pools)
        if found := self.of_any_sort("symbol_pool", depth):
            return found
        if self.chance(0.5) and (found := self.defined_dice("label", "symbol_pool")):
            return found + self.pick("", "", "", "ro['hit']")
        if depth > 0 and self.affords(0.4):
            return self.pick(lambda: self.reshaped("symbol_pool", depth), lambda: f"{{{self.loop('label', depth)}}}")
        if self.chance(0.25):
            return self.drawn(self.pick(*SYMBOL_BAGS))
        self.dice_left -= 2
        again = self.pick("", "", "", "", "", "ro['miss']", "rr['miss']", "ro[0, 'hit']", "!['crit'] ")
        return f"{self.pick(1, 2, 2, 3, '(d2)')}d{self.pick(*SYMBOL_FACES)}{again}"

    def couple_pool(self, depth):
        if self.couple_pools and self.chance(0.7):
            return self.pick(*self.couple_pools)
        if found := self.of_any_sort("couple_pool", depth):
            return found
        if self.chance(0.5) and (found := self.defined_dice("couple")):
            return found
        if depth > 0 and self.affords(0.3):
            return self.pick(lambda: self.reshaped("couple_pool", depth), lambda: f"{{{self.loop('couple', depth)}}}")
        if self.chance(0.5):
            return f"pairs({self.pool(0)}, {self.pool(0)})"
        self.dice_left -= 1
        found = self.pick(f"2d{self.pick(*TUPLE_FACES)}", lambda: self.drawn(self.pick(*DECKS)))
        return found + self.pick("", "", "", "kh1", "kl2")

    def label(self, depth):
        """A label, several symbols, or a blank."""
        if self.labels and self.chance(0.6):
            return self.pick(*self.labels)
        if found := self.of_any_sort("label", depth):
            return found
        if not self.affords(0.8):
            return self.pick(*LABELS, "d{'hit', 'miss', 'crit'}")
        return self.pick(
            *[lambda: f"(if {self.event(0)} then {self.pick(*LABELS)} else {self.label(depth - 1)})"] * 3,
            lambda: f"sum({self.symbol_pool(depth - 1)})",
            lambda: f"({self.label(0)} + {self.label(0)})",
            lambda: f"({self.pick(2, 'd2', '(d3 - 1)')} * {self.label(0)})",
        )

    def couple(self, depth):
        if self.couples and self.chance(0.6):
            return self.pick(*self.couples)
        if found := self.of_any_sort("couple", depth):
            return found
        if self.affords(0.25):
            return self.pick(f"d{self.pick(*TUPLE_FACES)}", lambda: f"max({self.couple_pool(0)})")
        return f"({self.number(depth - 1)}, {self.number(0)})"

    def any_pool(self, depth):
        return self.make(self.pick("pool", "symbol_pool", "couple_pool"), depth)

    def number(self, depth):
        if found := self.of_any_sort("number", depth):
            return found
        if self.numbers and depth <= 0 and self.chance(0.35):
            return self.pick(*self.numbers)
        if not self.affords(0.55 if depth > 0 else 0.15):
            return super().number(depth)
        counted = self.pick(*LABELS * 2, "['hit', 'crit']", "0", "2*'hit'")
        return self.pick(
            *[lambda: f"{self.pick('sum', 'sum', 'kind', 'distinct', 'size')}({self.loop('number', depth)})"] * 3,
            lambda: f"{self.pick('max', 'min')}({self.small(0, 3)}, {self.loop('number', depth)})",
            *[lambda: f"count({self.symbol_pool(depth - 1)}, {counted})"] * 3,
            lambda: f"count({self.label(0)}, {self.pick(*LABELS)})",
            lambda: f"count({self.couple_pool(depth - 1)}, {self.pick('(2, 1)', '(1, 1)')})",
            *[lambda: f"{self.pick('size', 'kind', 'distinct')}({self.any_pool(depth)})"] * 2,
            lambda: f"({self.number(depth - 1)} % {self.pick(2, 3, '(-2)', '1.5', 'd3')})",
            lambda: f"(({self.number(depth - 1)}) ^ {self.pick(2, 2, 'd2', '(d3 - 2)', 0)})",
            lambda: f"round(({self.number(depth - 1)} - 3) / {self.pick(2, 4)})",
        )

    def event(self, depth):
        if found := self.of_any_sort("event", depth):
            return found
        if not self.affords(0.4 if depth > 0 else 0.15):
            return super().event(depth)
        return self.pick(
            *[lambda: f"{self.pick('any', 'all')}({self.loop('event', depth)})"] * 3,
            lambda: f"{self.label(depth - 1)} {self.pick('==', '!=')} {self.pick(*LABELS, 0, lambda: self.label(0))}",
            lambda: f"{self.label(depth - 1)} in [{self.pick(*LABELS)}, {self.pick(*LABELS, '0..2')}]",
            lambda: f"{self.couple(depth - 1)} {self.pick(*SIGNS)} {self.pick('(2, 2)', lambda: self.couple(0))}",
            lambda: f"pattern({self.any_pool(depth - 1)}) {self.pick(*SIGNS)} {self.pick('[2]', '[1,1]', '[2,1]')}",
        )

    # Whole questions.

    def hands(self):
        """Two or three hands from one bag: one after another, or two from the same remainder."""
        sort, bag = self.pick(
            ("pool", self.pick(*BAGS)),
            ("pool", self.pick("4d2", "4d3", "pool(2d3, 1, 2)")),
            ("symbol_pool", self.pick(*SYMBOL_BAGS)),
            ("couple_pool", self.pick(*DECKS)),
        )
        text = f"bag = {bag}; one = {self.drawn('bag')}; two = draw({self.pick(1, 2)}, bag without one); "
        names = ["one", "two"]
        if self.chance(0.5):
            left = self.pick("bag without one", "bag without one without two", "bag without pool(one, two)", "one")
            text += f"three = draw(1, {left}); "
            names.append("three")
        for name in names:
            self.bind(name, sort)
        self.dice_left -= 2
        return text

    def outcome(self):
        """What is asked: mostly a number, but of every sort, and now and then of mixed sorts."""
        return self.pick(
            *[lambda: self.number(2)] * 5,
            *[lambda: self.number(1)] * 3,
            *[lambda: self.event(1)] * 2,
            lambda: self.label(2),
            lambda: self.symbol_pool(1),
            lambda: self.couple(1),
            lambda: f"({self.label(1)}, {self.number(1)})",
            lambda: f"if {self.event(0)} then {self.label(0)} else {self.make(self.pick('number', 'couple'), 1)}",
            lambda: self.guarded(),
        )

    def guarded(self):
        """A value of mixed sorts that is used as a number, mostly only where it is one."""
        value = f"if {self.event(0)} then 'miss' else {self.number(0)}"
        use = self.pick("z + 1", "z * d2", "max(z, 2)", "z > 1", "-z", "(z)d2")
        return f"(z = {value}; if {self.pick(*['z == ' + LABELS[1]] * 4, 'd2 == 1')} then 0 else {use})"

    def question(self, event=False):
        definitions = [self.definition(name) for name in DEFINED[: self.pick(0, 0, 1, 1, 2, 3)]]
        self.random.shuffle(definitions)
        self.defined_text, text = "".join(definitions), ""
        if self.chance(0.15):
            text += self.hands()
        names = list("cba")
        for _ in range(self.pick(0, 1, 1, 2)):
            if names and self.dice_left > 0:
                text += self.binding(names, self.pick(0, 0, 1))
        text += self.event(2) if event else self.outcome()
        self.body_text = text
        return self.defined_text + text + (f" given {self.event(0)}" if self.chance(0.1) else "")
