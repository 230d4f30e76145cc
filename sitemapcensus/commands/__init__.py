"""Thin commands. Each module declares one for both `scrapy <name>` and `sitemapcensus <name>`."""
