"""Games that go on, and best play. A call with its arguments is a state, and the states form a graph."""
