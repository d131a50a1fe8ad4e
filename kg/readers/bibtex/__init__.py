"""BibTeX: `syntax` parses entries, `scope` and `inheritance` complete them, `records` maps them."""
