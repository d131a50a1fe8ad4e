"""A module or a package for each job that a user does with the graph."""
