"""Reads one state of a workspace: looks up, searches, explains, and runs queries."""
