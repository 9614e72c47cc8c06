"""The per-user cache of prepared encoders, filled on first use."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from rag_index.encoders import adapter
from rag_index.encoders.base import Role
from rag_index.encoders.manifest import MANIFEST, WORD_TABLE, Manifest
from rag_index.errors import RagError

Progress = Callable[[str], None]

_FORMAT = 5
"""Raised when exports change, so that old ones are made again."""


def default_cache_dir() -> Path:
    return Path(os.environ.get("AGIL_GATEWAY_MODELS") or user_cache_path("agil-gateway") / "models")


def prepared_folder(role: Role, name: str, cache_dir: Path | None = None) -> Path:
    """Where the prepared form of a model is, or will be. A prepared folder stands for itself."""
    source = Path(name)
    if (source / MANIFEST).is_file():
        return source
    adapters = (adapter.EMPLOYEES, adapter.MATCHER) if role == "reranker" else (adapter.SPEECH,)
    key = [str(_FORMAT), role, name, *map(adapter.digest, adapters)]
    if source.is_dir():  # a folder can be retrained in place
        files = sorted(path for path in source.rglob("*") if path.is_file())
        key += [f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in files]
    digest = hashlib.sha256(os.fsencode("\n".join(key))).hexdigest()[:12]
    label = re.sub(r"[^\w.-]", "_", source.name)
    return (cache_dir or default_cache_dir()) / f"{label}-{digest}"


def is_prepared(role: Role, name: str, cache_dir: Path | None = None) -> bool:
    return (prepared_folder(role, name, cache_dir) / MANIFEST).is_file()


def ensure(role: Role, name: str, cache_dir: Path | None, progress: Progress | None) -> Path:
    """The prepared folder of a model, made first if need be."""
    folder = prepared_folder(role, name, cache_dir)
    if not (folder / MANIFEST).is_file():
        require_torch(f"the {role} {name} is not prepared in {folder.parent}, and preparing it")
        if progress:
            progress(f"Preparing the {role} {name} (once for this user; about a minute)")
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not (folder / MANIFEST).is_file():
                    _export(role, name, folder, show_downloads=progress is not None)
        except OSError as error:
            raise RagError(f"cannot write encoders to {folder.parent}: {error}") from error
    if Manifest.read(folder).role != role:
        raise RagError(f"{folder} holds no {role}; are the two models swapped?")
    if not (folder / WORD_TABLE).is_file():
        raise RagError(
            f"{folder} has no {WORD_TABLE}, so an earlier version prepared it. Prepare "
            f"{Manifest.read(folder).name} again, and name the new folder"
        )
    return folder


def require_torch(purpose: str) -> None:
    if not (find_spec("torch") and find_spec("sentence_transformers")):
        raise RagError(
            f"{purpose} needs torch and sentence-transformers. Install them, or copy in "
            "encoders prepared on another machine"
        )


def _export(role: Role, name: str, folder: Path, *, show_downloads: bool) -> None:
    """Export in a subprocess, whose gigabytes of torch go when it ends."""
    partial = Path(f"{folder}.partial")
    for stale in (partial, folder):
        shutil.rmtree(stale, ignore_errors=True)
    partial.mkdir()
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "rag_index.encoders", role, name, str(partial)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=None if show_downloads else subprocess.DEVNULL,
            encoding="utf-8",
            env=os.environ
            | {
                "HF_HUB_DISABLE_TELEMETRY": "1",
                "PYTHONIOENCODING": "utf-8",
                "PYTHONPATH": os.pathsep.join(sys.path),
            },
            check=False,
        )
        if done.returncode:
            raise RagError(
                done.stdout.strip()
                or f"preparing {name} ended with status {done.returncode}; is memory short?"
            )
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
