"""Entities in, N-Quads text out: a module for each vocabulary, a function for each kind of entity.

It writes text, because making an object of each term would cost ten times more.
"""
