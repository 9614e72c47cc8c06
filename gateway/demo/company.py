"""Northlight, the sample company."""

import shutil
from importlib import resources
from pathlib import Path

TENANT = "northlight"


def install(folder: Path) -> Path:
    """Copy the company to `folder` unless it is there, and return its `gateway.toml`."""
    config = folder / "gateway.toml"
    if not config.exists():
        with resources.as_file(resources.files(__package__) / "northlight") as sample:
            shutil.copytree(sample, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    return config
