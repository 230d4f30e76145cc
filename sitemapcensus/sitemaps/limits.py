"""The protocol's limits, and the reader's own."""

MAX_BYTES = 52_428_800  # sitemaps.org
MAX_ENTRIES = 50_000  # sitemaps.org

MAX_GZIP_LAYERS = 3
MAX_TEXT_BYTES = MAX_BYTES * 3 // 2  # once converted to UTF-8
MAX_PROLOG_BYTES = 1 << 20  # of declarations and comments before the root
MAX_JUNK_BYTES = 1 << 16  # of anything else before the root
MAX_ATTRIBUTES = 256  # on one tag; more count as malformed
MAX_DEPTH = 256  # as in libxml2; deeper counts as malformed
MAX_HOSTS = 100_000  # distinct ones that are parsed; later ones count as other hosts

# Past these, `file-too-complex` is raised and the rest of the file is not read.
MAX_MARKS = 4_000_000  # each of `<`, `>` and `&`; or line breaks in a text sitemap
MAX_DISTINCT_TAGS = 250_000  # apart from their `href`
MAX_DISTINCT_ATTRIBUTES = 1_000_000  # on those tags, in all
MAX_SHAPE_TAGS = 1_500_000  # tags in entries whose sequence of tags is new
