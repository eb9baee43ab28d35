"""The user data folder."""

import os
from pathlib import Path


def home() -> Path:
    if chosen := os.environ.get("COREAI_HOME"):
        return Path(chosen).expanduser()
    # Not at the top: `mcp_relay.py` is told the folder, and has no wheels.
    from platformdirs import user_data_path

    return user_data_path("coreai", appauthor=False)
