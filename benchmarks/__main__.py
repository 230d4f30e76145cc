"""Usage: python -m benchmarks [SECTION ...]. The environment variable SEED gives other simulated sites."""

import sys
import tempfile
from pathlib import Path

from benchmarks.crawls import interfaces, peers, scale
from benchmarks.files import validation
from benchmarks.runs import runs

SECTIONS = {section.__name__: section for section in (peers, interfaces, scale, validation, runs)}

if unknown := set(sys.argv[1:]) - set(SECTIONS):
    sys.exit(f"no section is named {unknown.pop()}: there are {', '.join(SECTIONS)}")
for name in sys.argv[1:] or SECTIONS:
    with tempfile.TemporaryDirectory(prefix="sitemapcensus-bench-") as scratch:
        SECTIONS[name](Path(scratch))
