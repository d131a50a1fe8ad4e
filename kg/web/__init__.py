"""The Flask app, with `api` for programs and `pages` for people; and the static site."""
