"""Games with free parameters, by solving their equations.

For the coupon collector, `def c(j) = if j == s then 0 else 1 + c(j + (d(s) > j)); mean(c(0))`:

1. `moves` averages the body with a symbol for j: it adds 1, and then stays with chance j/s or goes on to j + 1.
2. `states` finds that this holds for 0 <= j <= s - 1, and that the only other state reached is j = s.
3. `ending` shows that the game ends, so that its equations have just one solution.
4. `equations` writes them for the mean, gets their general solution from `recurrences`, and fits it to j = s.
5. `results` gives E(0) = s H(s) to the rest of the derivation.
"""
