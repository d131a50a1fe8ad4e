"""Tables. `delimited` and `workbook` give cells, `rows` makes records of them, and `columns` and
`wos` know what the headers mean."""
