"""From the core to exact answers: terms, the planner, the counting methods and games."""
