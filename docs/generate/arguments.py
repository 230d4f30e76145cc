from __future__ import annotations

from dataclasses import fields

from docs.generate import table
from sitemapcensus import robots, sitemaps
from sitemapcensus.config import DEFAULTS
from sitemapcensus.fetching import download, memory, network, politeness, receiver, session
from sitemapcensus.options import Options
from sitemapcensus.robots.columns import MAX_STEPS
from sitemapcensus.robots.file import RULE_BYTES
from sitemapcensus.sitemaps import limits
from sitemapcensus.stages.homepage import MAX_ASSETS, MAX_BYTES
from sitemapcensus.stages.permissions import MAX_FOREIGN_BYTES

SETTINGS = {
    "CENSUS_CONTACT": "Your e-mail address or URL. It is added to the User-Agent.",
    "USER_AGENT": "The rest of the User-Agent. The robots.txt token stays `sitemapcensus`.",
    "CENSUS_ALLOW_NETWORKS": "Non-public networks that may be contacted, such as `10.0.0.0/8,fd00::/8`.",
    "CENSUS_NAME_SERVERS": "Name servers to use in place of the system's, such as `9.9.9.9,127.0.0.1:5353`.",
    "CENSUS_PORT_MAP": "Ports to connect to in place of those in URLs, such as `443:8443`. For test servers.",
    "CONCURRENT_REQUESTS": "Requests at once, and sites in flight, over all workers.",
    "CONCURRENT_REQUESTS_PER_DOMAIN": "Requests at once on one host, over all workers.",
    "CENSUS_ADDRESS_CONCURRENCY": "Requests at once on one IP address, shared out among the workers.",
    "CENSUS_ADDRESS_RATE": "Requests a second to one IP address, shared out among the workers.",
    "DOWNLOAD_DELAY": "Seconds between a site's requests to one host.",
    "DOWNLOAD_TIMEOUT": "Seconds that one request may take, body included. "
    f"Connecting gets at most {network.MAX_CONNECT_SECONDS} of them.",
    "DNS_TIMEOUT": "Seconds that one lookup may take.",
    "CENSUS_MAX_CRAWL_DELAY": "The longest Crawl-delay that is kept to, in seconds. A longer one counts as this.",
    "CENSUS_MAX_OUTAGE": "Seconds to wait for our own network before the crawl stops.",
    "CENSUS_MAX_FILES": "Sitemap URLs tried a site.",
    "CENSUS_MAX_DEPTH": "Levels of indexes below a pointer.",
    "CENSUS_MAX_BYTES": "Uncompressed bytes of sitemaps a site.",
    "CENSUS_MAX_SECONDS": "Seconds for a site's sitemaps and sampled pages.",
    "CENSUS_PLATFORM_RULES": "A file of [your own platform rules](platforms.md).",
    "CENSUS_CHROMIUM": "The path of [Chromium](browser.md).",
    "CENSUS_LIST_HASH": "Refuse a list whose `list_hash` doesn't start with this. [The fleet](deployment.md) sets it.",
}


def _mib(size: int) -> str:
    return f"{size / 2**20:,g} MiB"


LIMITS = [
    ("Redirects and meta refreshes a fetch", session.MAX_REDIRECTS, "`bad_redirect`"),
    ("A redirect's URL", f"{session.MAX_URL_LENGTH:,} characters", "`bad_redirect`"),
    ("A homepage or a sampled page", _mib(MAX_BYTES), "The rest is not read"),
    ("The body of a redirect or an error", _mib(receiver.ERROR_PAGE_BYTES), "The rest is not read"),
    ("Scripts and stylesheets kept of a homepage", MAX_ASSETS, "The rest are not checked against robots.txt"),
    ("robots.txt", _mib(robots.MAX_BYTES), "The rest is not read"),
    ("Rules in robots.txt", f"{RULE_BYTES:,} bytes", "`robots-too-large`; later rules don't count"),
    ("A sitemap, uncompressed", f"{sitemaps.MAX_BYTES:,} bytes", "`file-too-large`; the rest is not read"),
    ("Layers of gzip", limits.MAX_GZIP_LAYERS, "`other`"),
    ("Text before a sitemap's root", _mib(limits.MAX_PROLOG_BYTES), "It is no sitemap"),
    ("Nesting, and attributes on a tag", f"{limits.MAX_DEPTH} and {limits.MAX_ATTRIBUTES}", "`xml-malformed`"),
    ("Tags, or ampersands, in a sitemap", f"{limits.MAX_MARKS:,}", "`file-too-complex`; the rest is not read"),
    ("Distinct tags in a sitemap", f"{limits.MAX_DISTINCT_TAGS:,}", "`file-too-complex`; the rest is not read"),
    ("Lines of a text sitemap", f"{limits.MAX_LINES:,}", "`file-too-complex`; the rest is not read"),
    ("Entries among which repeats are sought", f"{limits.MAX_COMPARED:,}", "`locs-not-all-checked`"),
    ("Distinct hosts in a sitemap", f"{limits.MAX_HOSTS:,}", "`locs-not-all-checked`"),
    ("Steps of matching a sitemap to robots.txt", f"{MAX_STEPS:,}", "`locs-not-all-checked`"),
    ("Other origins' robots.txt files, a site", _mib(MAX_FOREIGN_BYTES), "`limit-reached`"),
    ("Retry-After", f"{politeness.MAX_RETRY_AFTER} s", "`blocked` for a 429, `http_error` for a 503"),
    (
        f"Sitemaps over {_mib(memory.FREE_BYTES)} in memory at once",
        f"{_mib(memory.SHARED_BYTES)}, and {memory.RESERVED_BODIES} more files or one a worker",
        "A download is dropped, and made again in its turn",
    ),
    ("A list at a URL", f"{_mib(download.MAX_LIST_BYTES)}, {download.MAX_LIST_SECONDS:,} s", "The crawl doesn't start"),
]


def _default(value: object) -> str:
    return "none" if value == "" else f"`{value}`" if isinstance(value, str) else f"{value:,}"


def page() -> str:
    undescribed = {name for name in DEFAULTS if name.startswith("CENSUS_")} - SETTINGS.keys()
    assert not undescribed, f"describe {undescribed} here"
    arguments = [
        (f"`{each.name}`", *(each.metadata[key] for key in ("takes", "meaning", "default"))) for each in fields(Options)
    ]
    settings = [(f"`{name}`", meaning, _default(DEFAULTS[name])) for name, meaning in SETTINGS.items()]
    return f"""\
# Arguments, settings and limits

```sh
scrapy crawl census -a list=tranco.csv -a tld=pl -a sitemaps=all -s CENSUS_CONTACT=you@example.org
```

## Arguments

All four spiders take them, as `-a NAME=VALUE`. An unknown one, or a bad value, stops the run before it starts.

{table(("Argument", "Takes", "Meaning", "Default"), arguments)}

## Settings

Give them as `-s NAME=VALUE`.

{table(("Setting", "Meaning", "Default"), settings)}

A walk that reaches `CENSUS_MAX_FILES`, `_DEPTH`, `_BYTES` or `_SECONDS` says so in `sites.limit_reached` and with the
finding `limit-reached`.

Of Scrapy's other settings, those for feeds and logs work as usual, and so do `CLOSESPIDER_TIMEOUT` and
`CLOSESPIDER_ITEMCOUNT` (which counts for each worker). Your own `ITEM_PIPELINES` run after ours, in every worker.
Your own `DOWNLOADER_MIDDLEWARES` may add headers and watch, but not replace a request or a response. Scrapy's stock
middleware and other extensions are off, so their settings (`RETRY_*`, `REDIRECT_*`, `HTTPCACHE_*`, `AUTOTHROTTLE_*`,
`MEMUSAGE_*`, `ROBOTSTXT_OBEY`) have no effect.

## Environment

| Variable | Meaning |
| --- | --- |
| `https_proxy`, `http_proxy`, `all_proxy`, `no_proxy` | The proxy. Names are still looked up here, to check them. |
| `SSL_CERT_FILE` | The certificate authorities to trust, in place of certifi's. |

## Fixed limits

Sizes are after decompression. [Lists](lists.md) and [the browser](browser.md) have their own.

{table(("What", "Limit", "Past it"), LIMITS)}
"""
