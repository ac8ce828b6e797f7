"""The notation: its syntax, the core that it is translated into, its reading, its hints and rule files."""
