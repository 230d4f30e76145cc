"""For `scrapyd-deploy`, which builds its egg with `setup.py bdist_egg`. All is declared in pyproject.toml."""

from setuptools import setup

setup(zip_safe=True)
