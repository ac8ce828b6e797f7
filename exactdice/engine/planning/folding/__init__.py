"""Folding a rule into the sweep: from terms to the circuit that `counting.sweep` runs.

The sweep goes through the faces one by one, and asks at each how many dice show it. To fold a rule in is to evaluate it
along the way, so that rolls which the rule cannot tell apart share one state. In the order of the work:

- `probes` and `units` find the terms that look at dice, and the independent parts beside them.
- `survey` and `dealing` find the dice and cards, and the faces that can be taken together.
- `probe_gates`, `duels`, `carrying` and `compiling` build the circuit.
- `arranging` builds it in several ways and takes the cheapest, and `whole` decides whether to sweep at all.
"""
