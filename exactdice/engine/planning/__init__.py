"""From terms to laws: rewrite, choose a method, and run its plan."""
