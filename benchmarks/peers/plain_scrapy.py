"""The same chain written the usual way in Scrapy, with the fastest settings found for it.

It validates nothing and recognises few platforms, so it does less work than sitemapcensus.
Usage: plain_scrapy.py LIST OUT [first|all] [SETTING=VALUE ...]
"""

import csv
import gzip
import sys
from pathlib import Path

import scrapy
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.utils._sitemap import Sitemap, sitemap_urls_from_robots

LIST, OUT, *REST = sys.argv[1:]
FOLLOW = "all" in REST
MARKS = (b"yoast", b"rank-math", b"woocommerce", b"wp-content", b"cdn.shopify.com", b"prestashop", b"Magento_")


class Census(scrapy.Spider):
    name = "plain"

    async def start(self):
        with Path(LIST).open() as rows:
            for _, domain in csv.reader(rows):
                yield self.get(f"https://{domain}/", self.homepage, {"domain": domain}, priority=0)
                if self.crawler.engine.needs_backout():
                    await self.crawler.signals.wait_for(scrapy.signals.scheduler_empty)

    def get(self, url, callback, site, priority=1):
        return scrapy.Request(
            url, callback, errback=self.failed, cb_kwargs={"site": site}, dont_filter=True, priority=priority
        )

    def failed(self, failure):
        yield failure.request.cb_kwargs["site"] | {"error": failure.type.__name__}

    def homepage(self, response, site):
        site |= {"landing": response.url, "marks": [mark.decode() for mark in MARKS if mark in response.body]}
        yield self.get(response.urljoin("/robots.txt"), self.robots, site) if response.status == 200 else site

    def robots(self, response, site):
        site["pointers"] = list(sitemap_urls_from_robots(response.body, base_url=response.url))
        named = [url for url in site["pointers"] if "localhost" not in url] or ["/sitemap.xml"]
        for url in named if FOLLOW else named[:1]:
            yield self.get(response.urljoin(url), self.sitemap, site)

    def sitemap(self, response, site):
        if response.status != 200 or isinstance(response, scrapy.http.HtmlResponse):
            yield site | {"status": response.status}
            return
        sitemap = Sitemap(gzip.decompress(response.body) if response.body[:2] == b"\x1f\x8b" else response.body)
        locs = [entry["loc"] for entry in sitemap]
        yield site | {"type": sitemap.type, "entries": len(locs)} | ({"locs": locs} if FOLLOW else {})
        if FOLLOW and sitemap.type == "sitemapindex":
            yield from (self.get(loc, self.sitemap, site) for loc in locs)


process = AsyncCrawlerProcess(
    {
        "TWISTED_REACTOR_ENABLED": False,
        "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
        "CONNECTION_KEEPALIVE_TIMEOUT": 3,
        "CONCURRENT_REQUESTS": 256,
        "RESPONSE_MAX_ACTIVE_SIZE": 500_000_000,
        "DOWNLOAD_TIMEOUT": 15,
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "COOKIES_ENABLED": False,
        "RETRY_ENABLED": False,
        "HTTPERROR_ALLOW_ALL": True,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        "FEEDS": {OUT: {"format": "jsonlines"}},
    }
    | dict(word.split("=", 1) for word in REST if "=" in word)
)
process.crawl(Census)
process.start()
