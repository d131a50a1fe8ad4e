"""Checks references against the graph, and against the services.

`verdicts` finds the works that a reference may mean, and judges. `comparing` says how it differs
from one of them, and `typed` finds the fields of a reference that is plain text.
"""
