"""Where precog keeps things."""

import os
from importlib import resources
from pathlib import Path

import platformdirs


def home() -> Path:
    """Return the folder for a user's imports, fits and caches. It is created by whoever writes to it."""
    return Path(os.environ.get("PRECOG_HOME") or platformdirs.user_data_dir("precog")).expanduser()


def shipped_data() -> Path:
    """Return the folder of the corpus and the fit that are installed with precog."""
    return Path(str(resources.files("precog.data")))
