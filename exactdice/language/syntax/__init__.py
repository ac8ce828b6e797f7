"""From text to a checked expression tree, and back to plain words."""
