"""Costs of tables, searches, games, verification and writing results, in seconds unless the name says otherwise."""

TABLE_CELL_FOUND = 3e-6
