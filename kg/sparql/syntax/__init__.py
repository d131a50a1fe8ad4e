"""Scans, parses and writes queries, and explains their errors."""
