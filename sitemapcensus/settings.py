"""Scrapy settings. Change any with `-s NAME=VALUE`; docs/arguments.md explains ours."""

import os

from sitemapcensus import __version__
from sitemapcensus.items import columns

# We do no linear algebra, and NumPy's BLAS would start a spinning thread a core in every worker.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

BOT_NAME = "sitemapcensus"
SPIDER_MODULES = ["sitemapcensus.spiders"]
COMMANDS_MODULE = "sitemapcensus.commands"
ITEM_PIPELINES = {
    "sitemapcensus.pipelines.PlatformPipeline": 10,
    "sitemapcensus.pipelines.ParquetPipeline": 20,
}
ITEM_PIPELINES_BASE = ITEM_PIPELINES  # so that a user's own pipelines run beside ours, not instead of them
FEED_EXPORTERS = {"csv": "sitemapcensus.running.feeds.InertCsvExporter"}
FEED_EXPORT_FIELDS = [column.name for column in columns("sites")]
FEED_EXPORT_ENCODING = "utf-8"

# Who we are
USER_AGENT = f"sitemapcensus/{__version__} (a survey of robots.txt files and sitemaps)"
CENSUS_CONTACT = ""

# Where requests may go
CENSUS_ALLOW_NETWORKS = ""
CENSUS_NAME_SERVERS = ""
CENSUS_PORT_MAP = ""

# How hard we press. The first and the last two are totals, shared out among the workers.
CONCURRENT_REQUESTS = 1000
CONCURRENT_REQUESTS_PER_DOMAIN = 2
DOWNLOAD_DELAY = 0
CENSUS_ADDRESS_CONCURRENCY = 32
CENSUS_ADDRESS_RATE = 50

# How long we wait, in seconds
DOWNLOAD_TIMEOUT = 30
DNS_TIMEOUT = 10
CENSUS_MAX_CRAWL_DELAY = 30
CENSUS_MAX_OUTAGE = 1800

# How far one site's sitemaps are walked
CENSUS_MAX_FILES = 50_000
CENSUS_MAX_DEPTH = 8
CENSUS_MAX_BYTES = 50 * 2**30
CENSUS_MAX_SECONDS = 4 * 3600

CENSUS_PLATFORM_RULES = ""
CENSUS_CHROMIUM = ""
CENSUS_LIST_HASH = ""  # the start of the `list_hash` that the list must have; `fleet` holds its jobs to one list by it

# Only http and https, through our handler. The stock middleware is off: `fetching` does its work a site at a time.
ASYNCIO_EVENT_LOOP = "uvloop.Loop"
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(("http", "https"), "sitemapcensus.fetching.handler.CurlDownloadHandler")
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
}
COOKIES_ENABLED = False
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

LOG_LEVEL = "INFO"
LOG_LEVELS = {"scrapy": "WARNING", "scrapy-playwright": "ERROR"}
LOG_VERSIONS: list[str] = []
