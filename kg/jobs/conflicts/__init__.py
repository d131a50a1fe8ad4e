"""Conflicts of interest. `verdicts.py` has the checks, and the other modules feed them."""
