"""robots.txt and its pointers."""
