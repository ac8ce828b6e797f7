"""The core language: a question with its names resolved and its conversions written out. The engine reads only this."""
