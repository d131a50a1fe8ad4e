"""RDF: `records` parses any syntax into `triples`, and one module a vocabulary reads them."""
