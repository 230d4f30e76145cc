"""A floor: the census's requests made with libcurl, and nothing read but the first Sitemap line.

Usage: fetch_only.py LIST
"""

import asyncio
import csv
import io
import os
import re
import sys
from pathlib import Path
from urllib.parse import urljoin

import pycurl
import uvloop


async def get(multi, curl, url):
    curl.setopt(pycurl.URL, url)
    curl.setopt(pycurl.WRITEDATA, body := io.BytesIO())
    await multi.perform(curl)
    return curl.getinfo(pycurl.RESPONSE_CODE), curl.getinfo(pycurl.EFFECTIVE_URL), body.getvalue()


async def visit(multi, domains):
    curl = pycurl.Curl()
    curl.setopt(pycurl.CAINFO, os.environ["SSL_CERT_FILE"])
    curl.setopt(pycurl.FOLLOWLOCATION, True)
    curl.setopt(pycurl.ACCEPT_ENCODING, "")
    for domain in domains:
        try:
            status, landing, _ = await get(multi, curl, f"https://{domain}/")
            if status == 200:
                *_, text = await get(multi, curl, urljoin(landing, "/robots.txt"))
                named = re.search(r"(?m)^Sitemap: (?!.*localhost)(\S+)", text.decode())
                await get(multi, curl, urljoin(landing, named[1] if named else "/sitemap.xml"))
        except pycurl.error:
            continue


async def main():
    with Path(sys.argv[1]).open() as rows:
        domains = (domain for _, domain in csv.reader(rows))
        async with pycurl.AsyncCurlMulti() as multi:
            await asyncio.gather(*(visit(multi, domains) for _ in range(400)))


uvloop.run(main())
