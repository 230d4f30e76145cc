"""Each module's `build(web, rng, sites)` fills a web, and says what a census should record of it."""
