"""Run the real census over the sample sites, then write its report. Usage: python -m demo [OUT]"""

import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from demo.sites import populate
from demo.web import Web

out = sys.argv[1] if len(sys.argv) > 1 else f"output/demo-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
scrapy = [sys.executable, "-m", "scrapy"]
with tempfile.TemporaryDirectory() as scratch, Web(Path(scratch)) as web:
    listed = Path(scratch, "sample-sites.csv")
    listed.write_text("".join(f"{rank},{domain}\n" for rank, domain in enumerate(populate(web), 1)))
    print("These sites are made up, and are served on this machine.", flush=True)
    settings = [word for name, value in web.settings.items() for word in ("-s", f"{name}={value}")]
    crawl = [*scrapy, "crawl", "census", "-a", f"list={listed}", "-a", f"out={out}", *settings]
    status = subprocess.call(crawl, env=web.environment)
sys.exit(status or subprocess.call([*scrapy, "report", out]))
