"""XML other than RDF/XML: one module a schema."""
