"""Pack wheels, prepared encoders and checksums, for a machine with no package index.

The wheels suit the Python version, system and processor that this runs on.
"""

import argparse
import hashlib
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON_VERSION = sysconfig.get_python_version()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="default: dist")
    parser.add_argument("--config", type=Path, help="take the encoders that this file names")
    arguments = parser.parse_args()

    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    name = f"agil-gateway-{version}-py{PYTHON_VERSION}-{sysconfig.get_platform()}"
    arguments.output.mkdir(parents=True, exist_ok=True)
    archive = arguments.output / f"{name}.tar"  # Wheels and int8 weights hardly compress.
    with tempfile.TemporaryDirectory() as scratch:
        bundle = Path(scratch, name)
        add_wheels(bundle / "wheels", Path(scratch, "requirements.txt"))
        config = ["--config", arguments.config.absolute()] if arguments.config else []
        python("-m", "gateway", "models", "--encoders-only", "--to", bundle / "models", *config)
        for folder in ("deploy", "docs"):
            shutil.copytree(ROOT / folder, bundle / folder, ignore=_local_files)
        shutil.copy(ROOT / "scripts" / "install.sh", bundle)
        (bundle / "PYTHON_VERSION").write_text(f"{PYTHON_VERSION}\n")
        files = sorted(path for path in bundle.rglob("*") if path.is_file())
        (bundle / "SHA256SUMS").write_text(checksums(files, bundle))
        with tarfile.open(archive, "w") as tar:
            tar.add(bundle, name)
    Path(f"{archive}.sha256").write_text(checksums([archive], archive.parent))
    print(f"{archive}: {archive.stat().st_size / 1e6:.0f} MB")


def add_wheels(folder: Path, requirements: Path) -> None:
    light = [sys.executable, ROOT / "scripts" / "light_requirements.py"]
    requirements.write_bytes(subprocess.check_output(light))
    build = ("-m", "pip", "wheel", "--quiet", "--disable-pip-version-check", "--wheel-dir", folder)
    python(*build, "--requirement", requirements, "--constraint", ROOT / "constraints.txt")
    python(*build, "--no-deps", ROOT)


def checksums(files: list[Path], base: Path) -> str:
    """In the format that `sha256sum --check` reads."""
    lines = []
    for path in files:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        lines.append(f"{digest}  {path.relative_to(base).as_posix()}\n")
    return "".join(lines)


def python(*arguments: str | Path) -> None:
    if status := subprocess.call([sys.executable, *arguments], cwd=ROOT):
        sys.exit(status)


def _local_files(_: str, names: list[str]) -> set[str]:
    """What an operator adds beside the compose file: a secret, settings and documents."""
    return {".env", "config"}.intersection(names)


if __name__ == "__main__":
    main()
