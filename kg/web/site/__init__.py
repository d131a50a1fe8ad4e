"""The static site: what it shows, its pages, and the folder that they go into."""
