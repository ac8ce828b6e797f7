"""What a question means, as terms: the one form that answers and formulas both start from.

- `terms`, `functions` and `values` hold the terms of single values, and `graph` the walks over any term.
- `pools`, `operations` and `hands` hold the terms of pools.
- `statistics` defines what can be asked of a pool, and `stats` and `totals` build the terms that ask it.
- `deferred` holds what waits for a value, as `n d6` does, and `recipes` what is built once the value is known.

A class builds its term as it is given. The function of the same name in lower case simplifies it first.
"""
