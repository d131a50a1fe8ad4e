"""An export that can take the place of the user's own files.

`originals` reads their entries again, `keys` says which entry keeps which key, `completing` puts in
what the other records add, and `writing` makes one file of them.
"""
