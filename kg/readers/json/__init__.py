"""JSON: one module a service, with `recognises` and `fill`, listed in `records.SERVICES`."""
