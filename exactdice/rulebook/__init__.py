"""Rule files: loading them, and answering their questions."""
