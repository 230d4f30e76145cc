"""From a URL to an `Answer`, safely and politely.

A site's `Session` follows redirects and tries again. Each request takes its turn from the process's `Client`,
and goes through Scrapy's download handler (`handler`, the only module here that imports Scrapy) to libcurl.
"""
