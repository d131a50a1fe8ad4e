"""Loads the graph into another store, and tells when that store is behind."""
