"""What answers a query: Oxigraph, the columns or a remote store, and the choice between them."""
