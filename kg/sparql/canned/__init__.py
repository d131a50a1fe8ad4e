"""Query files with parameters."""
