"""Tools for designing with dice: tables, plots, solving, relabelling and approximation."""
