"""Print a pin for each installed package that the project needs, directly or not."""

import tomllib
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))
direct = project["project"]["dependencies"] + project["project"]["optional-dependencies"]["dev"]

pins: dict[str, str] = {}
needed = [Requirement(line) for line in direct]
for requirement in needed:
    installed = distribution(requirement.name)
    # Without its local part, so that torch's pin suits the CPU build and the CUDA one.
    pins[canonicalize_name(requirement.name)] = Version(installed.version).public
    extras = [{"extra": extra} for extra in ("", *requirement.extras)]
    for child in map(Requirement, installed.requires or ()):
        if child not in needed and (not child.marker or any(map(child.marker.evaluate, extras))):
            needed.append(child)

print("# What `make` installs. `make constraints` writes this file.")
print("\n".join(f"{name}=={version}" for name, version in sorted(pins.items())))
