"""An export that can take the place of the user's own files.

`originals` reads their entries again, `completing` says what fixes and other records change, and
`patching` makes those changes in an entry's own text. `returning` gives one source back in its own
bytes. `writing` makes one file of several, in which `keys` says which entry keeps which key.
"""
