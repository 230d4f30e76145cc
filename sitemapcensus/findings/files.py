"""Fetching and reading a sitemap."""
