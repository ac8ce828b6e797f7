"""From the definitions of a game to Python functions that give the move from each state."""
