"""The spiders. Each is a name and its stages; given an earlier run's folder, it does only those still missing."""

from sitemapcensus.spiders.base import StagedSpider


class HomepageSpider(StagedSpider):
    """Where each homepage lands, and on what platform."""

    name = "homepage"
    stages = ("homepage",)


class RobotsSpider(StagedSpider):
    """That, and the `Sitemap:` lines of robots.txt."""

    name = "robots"
    stages = ("homepage", "robots")


class SitemapSpider(StagedSpider):
    """That, and the sitemaps: the last link of the chain."""

    name = "sitemap"
    stages = ("homepage", "robots", "sitemap")


class CensusSpider(SitemapSpider):
    """The whole chain in one go."""

    name = "census"
