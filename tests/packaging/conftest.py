"""Real installs into empty environments. They take minutes and need a package index."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session", autouse=True)
def asked_for():
    if not os.environ.get("GATEWAY_TEST_PACKAGING"):
        pytest.skip("set GATEWAY_TEST_PACKAGING=1 to test the wheel, the bundle and the image")


@pytest.fixture(scope="session")
def checkout(asked_for, tmp_path_factory):
    """A clone of the last commit, so that a file nobody committed cannot help."""
    folder = tmp_path_factory.mktemp("checkout")
    subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
    return folder


@pytest.fixture
def run(tmp_path):
    """Runs a command outside the checkout, and returns what it printed."""

    def call(*command, cwd=tmp_path, **variables):
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(command, cwd=cwd, env=env | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    yield call
    shutil.rmtree(tmp_path)  # Gigabytes, which pytest would keep.
