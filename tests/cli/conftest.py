import json
import os
from dataclasses import dataclass

import pytest

from coreai_addon.cli.main import main
from support.configured_server import server

__all__ = ["server"]


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def coreai(capfd, tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COREAI_LOCAL_SERVERS", "")

    def run(*words):
        capfd.readouterr()
        code = main([str(word) for word in words])
        return Ran(code, *(text.replace(os.linesep, "\n") for text in capfd.readouterr()))

    return run
