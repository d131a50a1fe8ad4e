"""Formats made of "TAG - value" lines: one module a format, over `lines`."""
