"""The wording of results, as `phrases.words_of` gives it, by which `fill` knows an earlier one.

What is missing here costs a needless refusal, and only when a result's wording changes. Old wording stays, since
documents hold it.
"""


def _openings(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(opening.split()) for opening in text.split(","))


# How the reading of a question opens.
READINGS = _openings(
    "the chance, the distribution, the mean, the variance, the value, the median, the covariance, the quantile"
)

# The first two words of each sentence, heading, field and table cell.
OPENINGS = _openings("""
    about, about in, about to, all but, and positive, any outcomes, appendix, approximate with, approximate without,
    as grows, at, at least, at most, best, by the, chances, chances rows, choice, contents, die, difference, digits,
    each option, error, every figure, exact, exact rounded, exactly, failed of, figure, figure that, first,
    first second, give more, if these, is the, it holds, it was, its denominator, its generating, larger value, line,
    mean, mean about, mean left, mean with, method binomial, method bounds, method enumerate, method generating,
    method partitions, method recursion, method sweep, no, no answer, no other, normal approximation, odds about,
    odds certain, odds impossible, odds to, ok the, only states, option, other set, outcome, percent, percent all,
    probability, probability about, reached, relative, remainder, remainder at, remainder for, right, rounded, rule,
    rule printed, second, shortened full, standard deviation, statement, that is, the chance, the choice,
    the distribution, the distributions, the exact, the first, the furthest, the have, the likeliest, the mean,
    the outcomes, the variance, these digits, they differ, third, to, to against, total, underflow of, var, variance,
    variance about, variance left, verdict, ways, ways in, ways rows, wrong, yes,
    candidates with, none of, of the, the covariance, the median, the quantile, the value, these are, this is, value,
    value about, value so
""")

# The same of the steps of `explain`.
STEP_OPENINGS = _openings("""
    add each, add the, added over, adding multiplies, answer, any given, as check, coefficient, die hits, die is,
    die number, each card, each choice, each combination, each die, each equation, each face, each further,
    each outcome, each pair, each partition, each roll, each state, every roll, exactly given, face, face that,
    fix the, for, for exactly, for no, go through, inclusion and, it follows, it is, item, its faces, its first,
    its mean, its parts, its ways, let, let be, means add, method states, more sizes, more steps, no parameter,
    no roll, only face, only finitely, only the, or less, or more, pattern of, power of, result, so it, so the,
    some states, state, state holds, state variance, step, step by, straight of, take off, take the, term, that has,
    that power, the binomial, the chances, the coefficient, the columns, the condition, the dice, the endless,
    the factors, the highest, the later, the least, the lowest, the number, the other, the parts, the rolls,
    the steps, the terms, the ways, these are, they add, those dice, total below, ways for, ways of, where the,
    with faces, with the, put each, the chain, the figure
""")

_WORDS = """
    about above abs absolute across add added adding adds afresh after again against agree alarm all allow allowed
    allows alpha among an and answer any anything appendix approximate approximation are as asked at average avoid
    away back backward be because before begin beginnings begins below berry beside best between beyond binomial
    bonferroni bounds branch branches built but by call can cancellation card cards carried case cases ceil cell
    certain chance chances check checked choice choices chosen coarse coefficient coefficients column columns comb
    combination come comes comparison compounding condition constants contents continuity copies copy corrected
    correction count counted counting counts cut days decide decimal deck definition denominator depend depth
    deviation dice die differ difference different digits distribution distributions divided do does double down
    drawn dropped dropping each earlier eighth else end endless enough enumerate equal equally equation equations
    error esseen event every exact exactly except exclusion explode explodes exploding extra face faces factorial
    factors failed fails fall falls false few fewer fifth figure figures finitely first fits fix float floor folded
    follow followed follows for formula found fourth fraction fractions free from fudge full function functions
    further furthest game gather gb generating give given gives go good greatest groups grows happen has have here
    highest hits hold holds hours how identities identity if impossible in inclusion independent inf infinity into is
    it item its itself joins keeping kept kind label labels larger largest last later lead leads least leave leaves
    left length less let lies like likeliest likely limit limits line linear list listed lists logarithm longer
    lowest make many mark marker markers marks match matching matter max may mean means meet member memory merged
    method min minus minutes misses modulo more most moves multinomial multiplied multiplies multiply must nearest
    need needed needs neither never new ninth no normal not nothing number numbers odds of off often ok on once ones
    only option or order orders other others otherwise out outcome outcomes over own pair pairs parameter parameters
    partition partitions parts passes past path pattern percent place places plain play plus point points polynomial
    polynomials pool positive power printed probability product proportion prove proved question raise range rank
    ranks rare ratio reach reached reaches reading recurrence rel relabelled relative remainder remaining remark
    replacement rerolling rest result results return right rises roll rolled roller rolls rounded rounding rows rule
    runs same scaled scores search second seconds seldom separate series set sets settle seventh share shared shifted
    short shortened show showing shown shows sided sides simulated simulation sixth size sizes sj skip small smallest
    so solved some sorted split square squares standard standing stands start starts state statement states statistic
    stay stays step steps still stirling stop straight strategy such sum sweep symbols system tail take taken takes
    target tell tends tenth term terms test text than that the their them themselves then theorem there these they
    things third this those thousands threshold through time times to together tolerance too top total totals trials
    tuples ulp ulps uncorrected underflow unknown until up use value values var variance variances varies verdict
    verdicts wald was way ways weight weights what when where which whichever whole whose with within without work
    worked would write written wrong years yes arithmetic candidate candidates chain class covariance ending ends
    handed figure long median meets none own put quantile run solve starting table unbroken visits
"""
WORDS = frozenset(_WORDS.split())
