"""From the core to the graph of a game. A rule is evaluated for many states at once, each name as a column."""
