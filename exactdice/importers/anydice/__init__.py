"""The language of AnyDice, run exactly. Only the command and the public names know of this folder."""
