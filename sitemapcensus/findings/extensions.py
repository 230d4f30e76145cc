"""Images, videos, news and hreflang."""
