"""Answers SERVICE, which Oxigraph must never be left to call."""
