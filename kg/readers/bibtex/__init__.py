"""BibTeX: `syntax` parses entries, `scope` expands macros, and `records` maps the fields."""
