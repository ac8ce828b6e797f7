"""Questions in the notation of other tools: their dialects, and AnyDice programs."""
