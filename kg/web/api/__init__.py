"""What programs ask for: SPARQL, canned queries, linked data, descriptions and dumps."""
