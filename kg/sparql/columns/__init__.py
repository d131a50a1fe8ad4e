"""The column engine: it compiles queries that touch much of the graph to SQL, for DuckDB.

It takes only what is known to give Oxigraph's answer. The rest raises `UnsupportedError`.
"""
