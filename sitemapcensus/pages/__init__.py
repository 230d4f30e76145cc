"""Reading what a site answered: is it HTML, a bot challenge, a parked domain, a redirect, an empty shell?"""

from sitemapcensus.pages.challenges import challenge
from sitemapcensus.pages.page import Page
from sitemapcensus.pages.sniffing import looks_like_html

__all__ = ["Page", "challenge", "looks_like_html"]
