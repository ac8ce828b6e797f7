"""`pytest -p without_gmpy2` runs the tests on Python's own integers, as a browser may."""

import sys

assert "exactdice.algebra.integers" not in sys.modules
sys.modules["gmpy2"] = None
