"""From a spider's arguments to a claimed run folder and the job that is left to do in it."""

from __future__ import annotations

import os
import platform
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pycurl
import scrapy

from sitemapcensus import __version__
from sitemapcensus.config import Settings
from sitemapcensus.errors import CensusError
from sitemapcensus.fetching.download import download_list
from sitemapcensus.lists import digest, read_list, suffix_pattern
from sitemapcensus.options import Options
from sitemapcensus.running.job import Audience, Job
from sitemapcensus.stages import STAGES
from sitemapcensus.store import parts
from sitemapcensus.store.folder import LIST, RunFolder, now
from sitemapcensus.store.manifest import NAME, Manifest
from sitemapcensus.store.shards import Shard
from sitemapcensus.urls import origin_of, resolve, without_secrets

LONG_LIST = 500
LONG_SHARD = 25  # a long list's shard is long too, unless all its sites could be dead by chance
SITES_A_WORKER = 1000  # fewer are not worth a process
_REJECTS_SHOWN = 20
_OPTIONS_BY_STAGE = {"homepage": ("render",), "robots": (), "sitemap": ("sitemaps", "urls", "pages")}
_RECORDED_SETTINGS = (
    "USER_AGENT",
    "DOWNLOAD_TIMEOUT",
    "DNS_TIMEOUT",
    "CONCURRENT_REQUESTS_PER_DOMAIN",
    "CENSUS_ALLOW_NETWORKS",
    "CENSUS_MAX_CRAWL_DELAY",
    "CENSUS_MAX_FILES",
    "CENSUS_MAX_DEPTH",
    "CENSUS_MAX_BYTES",
    "CENSUS_MAX_SECONDS",
    "CENSUS_PLATFORM_RULES",
)


@dataclass(frozen=True)
class Plan:
    folder: RunFolder
    job: Job
    stages: tuple[str, ...]  # that the folder will hold
    total: int  # sites in the shard, done or not


def make_plan(options: Options, stages: tuple[str, ...], settings: Settings, audience: Audience) -> Plan:
    source = Path(options.list).expanduser()
    earlier = source if os.path.isdir(source) else None  # noqa: PTH112  # Path.is_dir raises for a long URL
    if earlier:
        before = Manifest.read(earlier)
        listed, name = _listed_in(earlier, options), earlier.resolve().name
        options, done = _inherit(options, before), before.stages
    else:
        (listed, name), done = _read(options, settings, audience), ()
    to_do = tuple(stage for stage in stages if stage not in done)
    held = tuple(stage for stage in STAGES if stage in (*done, *to_do))
    options = replace(options, **{name: getattr(Options, name) for name in _options_of(set(STAGES) - set(held))})

    manifest = _manifest(options, held, listed, settings)
    if not manifest.list_hash.startswith(settings["CENSUS_LIST_HASH"]):
        raise CensusError(
            f"the list {manifest.list} has changed, or differs between machines: "
            f"its hash here is {manifest.list_hash[:16]}, not {settings['CENSUS_LIST_HASH']}"
        )
    folder = RunFolder(Path(options.out).expanduser() if options.out else _fresh_folder(name), options.shard)
    if earlier and earlier.resolve() == folder.path.resolve():
        raise CensusError("`out` must be another folder than the earlier run's")
    folder.claim(manifest, listed)
    mine = options.shard.select(listed)
    pending = folder.missing(mine)
    job = Job(
        options=options,
        folder=folder.path,
        sites=pending,
        stages=to_do,
        earlier=earlier,
        witnesses=_witnesses(folder.path) or (_witnesses(earlier) if earlier else ()),
        is_long=pending.num_rows >= max(LONG_LIST / options.shard.total, LONG_SHARD),
        workers=_workers(options, pending.num_rows),
    )
    return Plan(folder, job, held, mine.num_rows)


def _read(options: Options, settings: Settings, audience: Audience) -> tuple[pa.Table, str]:
    out = Path(options.out or "").expanduser()
    if options.out and (out / NAME).exists():
        started, pinned = Manifest.read(out), settings["CENSUS_LIST_HASH"]
        same_url = resolve(options.list) and started.list == options.list  # which may hold a newer list by now
        if (started.list_hash.startswith(pinned) if pinned else same_url) and _same_cut(started, options):
            return parts.read(out / LIST), out.name
    listing = read_list(options.list, options.tld, options.top, partial(download_list, settings))
    for line, text in listing.rejected[:_REJECTS_SHOWN]:
        audience.say(f"Line {line} of the list holds no domain: {text[:100]}")
    if listing.rejected_count > _REJECTS_SHOWN:
        lines = ", ".join(str(line) for line, _ in listing.rejected[_REJECTS_SHOWN : 10 * _REJECTS_SHOWN])
        audience.say(f"{listing.rejected_count:,} lines in all hold no domain. The next are {lines}.")
    if listing.repeats:
        audience.say(f"Repeats left out of the list: {listing.repeats:,}.")
    return listing.sites, listing.name


def _same_cut(manifest: Manifest, options: Options) -> bool:
    return (tuple(manifest.options["tld"]), manifest.options["top"]) == (options.tld, options.top)


def _listed_in(earlier: Path, options: Options) -> pa.Table:
    if not (earlier / LIST).exists():
        raise CensusError(f"{earlier} is not a whole run folder: it has no {LIST}")
    listed = parts.read(earlier / LIST)
    if suffixes := suffix_pattern(options.tld):
        listed = listed.filter(pc.match_substring_regex(listed["domain"], suffixes))
    listed = listed.slice(0, options.top)
    if not listed.num_rows:
        raise CensusError(f"{earlier} holds no site under {', '.join(options.tld)}")
    done = parts.read_sites(parts.within(earlier / "sites", options.shard), ["domain"])["domain"]
    if (
        len(done.unique()) < len(done)
        or not pc.all(pc.is_in(options.shard.select(listed)["domain"], done), min_count=0).as_py()
    ):
        raise CensusError(f"the run in {earlier} is not finished: run its crawl command again first")
    return listed


def _inherit(options: Options, before: Manifest) -> Options:
    """A stage that is carried over keeps the options that it was made with."""
    made_with = {name: before.options[name] for name in _options_of(set(before.stages))}
    for name, value in made_with.items():
        if getattr(options, name) not in (value, getattr(Options, name)):
            raise CensusError(
                f"`{name}` bears on a stage that {options.list} has done already, with {name}={value}: "
                "start from the list, or from a run that stops before that stage"
            )
    return replace(
        options, **made_with, tld=options.tld or tuple(before.options["tld"]), top=options.top or before.options["top"]
    )


def _options_of(stages: set[str]) -> list[str]:
    return [name for stage, names in _OPTIONS_BY_STAGE.items() if stage in stages for name in names]


def _fresh_folder(name: str) -> Path:
    stem = f"output/{name}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
    for number in count(1):
        path = Path(stem if number == 1 else f"{stem}-{number}")
        try:
            path.mkdir(parents=True)
        except FileExistsError:
            continue
        return path
    raise AssertionError


def _manifest(options: Options, stages: tuple[str, ...], listed: pa.Table, settings: Settings) -> Manifest:
    recorded: dict[str, Any] = {name: getattr(options, name) for name in ("top", *_options_of(set(STAGES)))}
    return Manifest(
        list=without_secrets(options.list),
        list_hash=digest(listed),
        sites_listed=listed.num_rows,
        stages=stages,
        options={"tld": list(options.tld), **recorded},
        settings={name: settings[name] for name in _RECORDED_SETTINGS},
        versions={
            "sitemapcensus": __version__,
            "python": platform.python_version(),
            "scrapy": scrapy.__version__,
            "pyarrow": pa.__version__,
            "libcurl": pycurl.version_info()[1],
        },
        started_at=now(),
    )


def _witnesses(folder: Path) -> tuple[str, ...]:
    sites = parts.read_sites(parts.within(folder / "sites", Shard())[-3:], ["landing_url", "robots_outcome"])
    landed = sites.drop_null().slice(0, 200).to_pylist()
    answered = [f"{origin_of(site['landing_url'])}/robots.txt" for site in landed if site["robots_outcome"] == "text"]
    return tuple(answered or sites["landing_url"].drop_null().slice(0, 20).to_pylist())[:20]


def _workers(options: Options, sites: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    usual = 1 if options.shard.total > 1 else min(cores, sites // SITES_A_WORKER)
    return max(1, min(options.workers or usual, sites))
