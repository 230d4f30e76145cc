import io
import json
import sys
from types import SimpleNamespace

import pytest

from sitemapcensus.commands.validate import Command


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """The command, in this process and in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = Command().main("sitemapcensus validate", list(words))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def check(run):
    """The command's JSON document, with its exit status and its findings' codes."""

    def check(*words, **named):
        done = run(*words, "--json", **named)
        document = json.loads(done.out)
        assert done.status == (0 if document["ok"] else 1)
        return SimpleNamespace(**document, codes=[finding["code"] for finding in document["findings"]])

    return check
