"""The same job done with the usual libraries, 64 sites at a time. Neither validates anything.

Usage: libraries.py advertools|usp LIST [first|all]
"""

import csv
import logging
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LIBRARY, LIST, *REST = sys.argv[1:]
logging.disable(logging.CRITICAL)


def with_advertools(domain):
    import advertools

    rows = advertools.robotstxt_to_df(f"https://{domain}/robots.txt")
    named = list(rows["content"][rows["directive"].str.lower() == "sitemap"]) if "directive" in rows else []
    named = [url for url in named if "localhost" not in url] or [f"https://{domain}/sitemap.xml"]
    follow = "all" in REST
    return sum(len(advertools.sitemap_to_df(url, recursive=follow)) for url in (named if follow else named[:1]))


def with_usp(domain):
    from usp.tree import sitemap_tree_for_homepage

    return sum(1 for _ in sitemap_tree_for_homepage(f"https://{domain}/", use_known_paths=False).all_pages())


def entries(domain):
    try:
        return {"advertools": with_advertools, "usp": with_usp}[LIBRARY](domain)
    except Exception:
        return 0


__import__({"usp": "usp.tree"}.get(LIBRARY, LIBRARY))
with Path(LIST).open() as rows, ThreadPoolExecutor(64) as pool:
    print(sum(pool.map(entries, [domain for _, domain in csv.reader(rows)])), "entries")
