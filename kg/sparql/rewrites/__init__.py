"""Turns a query into another before an engine runs it."""
