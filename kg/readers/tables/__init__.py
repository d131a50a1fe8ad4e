"""Tables: `columns` knows what the headers mean, whichever kind of file holds the rows."""
