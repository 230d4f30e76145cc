"""A small web on loopback, which needs neither the internet nor root: `make demo` and the tests crawl it."""
