"""From a run folder to a study: tables, shares, charts, the report and the diff. Nothing here imports Scrapy."""

from sitemapcensus.analysis.launch import crawl
from sitemapcensus.analysis.run import Run, open_run

__all__ = ["Run", "crawl", "open_run"]
