"""The sweep: go face by face, branch on how many dice show each, and merge the states that agree.

A rule is first spelled out as a circuit over those numbers of dice (`gates`, `circuit`). Each gate is worked out at the
turn that completes it, and the state is only the gates that later ones still need (`program`). A source says in how
many ways its dice can show a face (`sources`). The ways of one state are one integer, which also holds either the
numbers of dice still to come (`packing`) or a total. `running` takes the states from turn to turn.

How many of two d3 show a 3? The first turn is the face 3, and the second is the faces 1 and 2, which are alike here:

>>> from exactdice.engine.counting.sweep.circuit import Circuit
>>> from exactdice.engine.counting.sweep.program import OutputGate, SweepProgram, Schedule
>>> from exactdice.engine.counting.sweep.running import Sweep
>>> from exactdice.engine.counting.sweep.sources import DiceSource, FaceClass
>>> circuit = Circuit(descending=True)
>>> dice = DiceSource([FaceClass(3, {3: 1}, joining=2), FaceClass(1, {1: 1, 2: 1}, joining=0)])
>>> threes, others = dice.add_turn(circuit), dice.add_turn(circuit)
>>> program = SweepProgram(circuit, [threes, others], [OutputGate(threes.input)])
>>> Sweep(Schedule(program, packed=[])).run().ways == {0: 4, 1: 4, 2: 1}
True

The words of this package:

- A turn gives the circuit one input, such as the number of a source's dice that show one face.
- A move is one way for a turn to go on from one state.
- A register is a gate whose value the state holds, because a later turn needs it.
- A gate's window is the range of its values that later gates can tell apart. A register is clamped to its window.
"""
