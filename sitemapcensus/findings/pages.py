"""Listed pages and the walk."""
