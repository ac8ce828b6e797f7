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
    as grows, at, at least, at most, best, by the, candidates with, chances, chances rows, choice, contents, die,
    difference, digits, each option, error, every figure, exact, exact rounded, exactly, failed of, figure,
    figure that, first, first second, give more, if these, is fibonacci, is the, it appears, it holds, it was,
    its denominator, its generating, larger value, line, mean, mean about, mean left, mean with, method binomial,
    method bounds, method enumerate, method generating, method partitions, method recursion, method sweep, no,
    no answer, no other, none of, normal approximation, odds about, odds certain, odds impossible, odds to, of the,
    ok the, only states, option, other set, outcome, percent, percent all, probability, probability about, reached,
    relative, remainder, remainder at, remainder for, right, rounded, rule, rule double, rule printed, second,
    shortened full, standard deviation, statement, that is, the chance, the choice, the covariance, the distribution,
    the distributions, the exact, the first, the fraction, the furthest, the have, the likeliest, the mean, the median,
    the outcomes, the quantile, the value, the variance, these are, these digits, they differ, third, this is, to,
    to against, total, underflow of, value, value about, value so, var, variance, variance about, variance left,
    verdict, ways, ways in, ways rows, wrong, yes
""")

# The same of the steps of `explain`.
STEP_OPENINGS = _openings("""
    add each, add over, add the, add up, added over, adding multiplies, answer, any given, as check, at the, chance,
    class with, coefficient, die hits, die is, die number, divide each, divide the, each card, each chance,
    each choice, each combination, each die, each equation, each face, each further, each of, each outcome, each pair,
    each partition, each roll, each state, each value, every hand, every roll, exactly given, face, face that, faces,
    fix the, for, for each, for exactly, for from, for hand, for no, for that, gather the, go through, in the,
    inclusion and, is what, it follows, it is, it must, item, its coefficients, its faces, its first, its index,
    its mean, its parts, its ways, let, let be, means add, method states, more sizes, more steps, multiply by,
    no parameter, no roll, only face, only finitely, only mean, only the, or less, or more, pattern of, power of,
    put each, put that, result, share out, so at, so it, so the, solved together, some states, sort the, state,
    state holds, state variance, step, step and, step by, step dice, step die, step hand, step if, step independent,
    step the, straight of, take off, take the, term, that has, that power, the binomial, the chain, the chances,
    the classes, the coefficient, the coefficients, the columns, the condition, the dice, the endless, the event,
    the factors, the figure, the game, the highest, the later, the least, the lowest, the number, the other, the parts,
    the rolls, the square, the steps, the terms, the values, the ways, these are, these equations, they add,
    those dice, to reach, total below, ways for, ways of, where the, with faces, with the
""")

_WORDS = """
    about above abs absolute across act add added adding adds afresh after again against agree agrees alarm alike all
    allow allowed allows alpha also among an and anew answer any anything appears appendix approximate approximation
    are arithmetic as asked at average avoid away back backward be because before begin beginnings begins below berry
    beside best between beyond binomial bonferroni boundary bounds branch branches built but by call can cancellation
    candidate candidates card cards carried case cases ceil cell certain chain chance chances check checked choice
    choices choose chosen class classes coarse coefficient coefficients column columns comb combination come comes
    comparison compounding condition conjecture constant constants contents continuity copies copy correct corrected
    correction count counted counting counts covariance cut days decide decimal deck definition denominator depend
    depth deviation dice die differ difference differences different digits distribution distributions divide divided
    divides do does double down drawn dropped dropping each earlier eighth else end ending endless ends enough
    enumerate equal equally equation equations error esseen event every exact exactly except exclusion explode explodes
    exploding extra face faces factorial factors failed fails fall falls false few fewer fibonacci fifth figure figures
    finitely first fits fitted fix fixed float floor folded follow followed follows for formula found fourth fraction
    fractions free from fudge full function functions further furthest game gather gb generating get give given gives
    go goes good greatest groups grows had hand handed hands happen harmonic has have here higher highest hits hold
    holds hours how identities identity if impossible in inclusion independent independently index inf infinity into is
    it item items its itself joins just keeping kept kind label labels larger largest last later lead leads least leave
    leaves left length less let level lies like likeliest likely likewise limit limits line linear list listed lists
    logarithm long longer lowest make many mark marker markers marks match matching matter matters max may mean means
    median meet meets member memory merged method min minus minutes misses modulo more most moves multinomial
    multiplied multiplies multiply must nearest need needed needs neither never new next ninth no none normal not
    nothing number numbers odds of off often ok on once ones only option or order orders other others otherwise out
    outcome outcomes over own pair pairs parameter parameters partial partition partitions parts passes past path
    pattern percent place places plain play plus point points polynomial polynomials pool positive power printed
    probability product proportion prove proved put quantile question quotient raise range rank ranked ranks rare ratio
    reach reached reaches reading recurrence rel relabelled relative remainder remaining remark replacement rerolling
    rest result results return right rises roll rolled roller rolls roots rounded rounding rows rule rules run runs
    same scaled scores search second seconds seldom separate series set sets settle seventh share shared shifted short
    shortened show showing shown shows sided sides simulated simulation sixth size sizes sj skip small smallest so
    solution solve solved some sort sorted split square squared squares standard standing stands start starting starts
    state statement states statistic stay stays step steps still stirling stop straight strategy such sum sweep symbols
    system table tail take taken takes target tell tends tenth term terms test text than that the their them themselves
    then theorem there these they things third this those thousands threshold through time times to together tolerance
    too top total totals treats trials tuples turn twice ulp ulps unbroken uncorrected underflow unknown until up use
    value values var variance variances varies verdict verdicts visits wald was way ways weight weights what when where
    which whichever whole whose with within without work worked would write written wrong years yes
"""
WORDS = frozenset(_WORDS.split())
