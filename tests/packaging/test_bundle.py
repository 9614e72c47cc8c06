import re
import shutil
import subprocess
import sys
import tarfile

import pytest

# Runs in a network namespace of its own, which has loopback and nothing else.
SESSION = """
set -eu
ip link set lo up
"$BUNDLE/install.sh" installed
export PATH="$PWD/installed/venv/bin:$PATH" AGIL_GATEWAY_MODELS="$PWD/installed/models"
python -c 'import importlib.util as u; assert not u.find_spec("torch")'
export AGIL_AI_AGENT_HMAC_SECRET=secret
cp "$BUNDLE/deploy/gateway.example.toml" gateway.toml
sed -i '/^data_dir/d; /^public_url/d' gateway.toml
printf '[review]\\nmin_confidence = 0\\n' >> gateway.toml  # Calibration has its own tests.
mkdir -p docs/public
printf '# Parking\\n\\nVisitors park in the courtyard.\\n' > docs/public/parking.md

AGIL_GATEWAY_MODELS=absent agil-gateway serve 2>&1 || true

strace -f --seccomp-bpf -e trace=connect,sendto,sendmmsg -o trace sh -euc '
    agil-gateway index
    agil-gateway serve & server=$!
    trap "kill $server; wait" EXIT
    until agil-gateway send knowledge "Where do visitors park?"; do kill -0 $server; sleep 2; done
    agil-gateway send analysis "We decided to ship on Friday."
    agil-gateway check http://127.0.0.1:8080 --tenant acme --route assistant
    agil-gateway doctor
'
"""


def test_the_bundle_installs_and_serves_with_no_torch_and_no_network(checkout, run, tmp_path):
    isolated = ("unshare", "--map-root-user", "--net")
    if not all(map(shutil.which, ("unshare", "ip", "strace"))) or subprocess.call(
        [*isolated, "true"]
    ):
        pytest.skip("needs unshare, ip, strace and the right to make a network namespace")
    run(sys.executable, checkout / "scripts/bundle.py", "--output", tmp_path)
    (archive,) = tmp_path.glob("*.tar")
    run("sha256sum", "--check", f"{archive}.sha256")
    with tarfile.open(archive) as tar:
        tar.extractall(tmp_path, filter="data")
    bundle = archive.with_suffix("")

    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    said = run(*isolated, "sh", "-c", SESSION, BUNDLE=str(bundle), PYTHON=sys.executable, **home)
    assert "is not prepared in absent" in said
    assert "Visitors park in the courtyard." in said, said
    # Traced at the system call, since a native library's telemetry would pass Python by.
    ports = set(re.findall(r"sin6?_port=htons\((\d+)\)", (tmp_path / "trace").read_text()))
    assert ports == {"8080"}

    next(bundle.glob("wheels/*.whl")).write_bytes(b"damaged on the way")
    again = subprocess.run([bundle / "install.sh", tmp_path / "other"], capture_output=True)
    assert b"FAILED" in again.stdout
    assert not (tmp_path / "other").exists()
