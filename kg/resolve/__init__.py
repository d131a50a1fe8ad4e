"""Turns mentions into entities, and gives each merge its reason. It does no I/O.

Each kind of entity has `keys` and `resolve`. Mentions that share no key, directly or through
others, never affect each other, so a write resolves again only the groups that it touches.
"""
