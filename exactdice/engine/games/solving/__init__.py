"""From the graph of a game to its law, its moments and its best play."""
