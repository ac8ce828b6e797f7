"""A choice as comparisons of its options' means, for a player who sees one of endlessly many values."""

from exactdice.engine.lowering.context import Context
from exactdice.engine.terms.terms import Const, Fail, Linear, Named, Term, all_of, choice, comparison, failed, linear
from exactdice.engine.terms.values import numeric
from exactdice.errors import UndefinedError
from exactdice.language.core import forms


def by_comparing(context: Context, form: forms.Choice) -> Term | None:
    """The option that is taken: `maximize(x, d6)` is `if x >= 7/2 then x else d6`.

    None unless each option is a sum of what the player sees and of rolls that do not depend on that.
    """
    seen = context.bits.next - 1
    options, means = [], []
    for written in form.options:
        if isinstance(written, forms.For):
            return None
        option = numeric(context.term(written), context.place(written), "a choice")
        mean = _mean_seeing(option, seen, context)
        if mean is None:
            return None
        options.append(option)
        means.append(mean)
    if failure := failed(means):
        return failure
    # The first option that no later one beats is taken.
    as_good = ">=" if form.highest else "<="
    taken = options[-1]
    for place in reversed(range(len(options) - 1)):
        unbeaten = all_of([comparison(means[place], as_good, later) for later in means[place + 1 :]])
        taken = choice(unbeaten, options[place], taken)
    return taken


def _mean_seeing(option: Term, seen: int, context: Context) -> Term | None:
    """The mean of an option over its own rolls, as a term in the rolls that are seen."""
    if not option.rolls & ~seen:
        return option
    if not option.rolls & seen:
        try:
            overall, _ = context.law_of(option).moments()
        except UndefinedError as error:
            return Fail(str(error))  # It counts only if the choice comes up.
        return Const(overall)
    if isinstance(option, Named):
        return _mean_seeing(option.inner, seen, context)
    if not isinstance(option, Linear):
        return None
    means = [mean for part in option.args if (mean := _mean_seeing(part, seen, context))]
    if len(means) < len(option.args):
        return None
    return linear(zip(option.factors, means), option.offset)
