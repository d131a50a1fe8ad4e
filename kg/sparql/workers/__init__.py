"""The processes that run queries, and the pool that watches them."""
