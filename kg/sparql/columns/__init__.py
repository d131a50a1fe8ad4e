"""The column engine: it compiles queries that touch much of the graph to SQL, for DuckDB.

It computes only what is known to give Oxigraph's answer. Other expressions take a detour through
Oxigraph, and other patterns raise `UnsupportedError`.
"""
