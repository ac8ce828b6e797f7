"""The sweep: go face by face, branch on how many dice show each, and merge the states that agree.

A rule is first spelled out as a circuit over those numbers of dice (`gates`, `circuit`). Each gate is worked out at the
turn that completes it, and the state is only the gates that later ones still need (`program`). A source says in how
many ways its dice can show a face (`sources`). The ways of one state are one integer, which also holds either the
numbers of dice still to come (`packing`) or a total. `running` takes the states from turn to turn.
"""
