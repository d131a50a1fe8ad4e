"""XML other than RDF/XML: `paths` parses it, and one module a schema reads it."""
