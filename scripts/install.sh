#!/bin/sh
# Installs an unpacked offline bundle. Usage: ./install.sh [FOLDER]
set -eu

bundle=$(cd "$(dirname "$0")" && pwd)
target=${1:-/opt/agil-gateway}
version=$(cat "$bundle/PYTHON_VERSION")
python=${PYTHON:-python$version}

(cd "$bundle" && sha256sum --check --quiet SHA256SUMS)
if ! "$python" -V 2>/dev/null | grep -q " $version\."; then
    echo "This bundle needs Python $version: install it, or give its path in PYTHON." >&2
    exit 1
fi

"$python" -m venv --clear "$target/venv"
"$target/venv/bin/python" -m pip install --quiet --disable-pip-version-check \
    --no-index --no-deps "$bundle"/wheels/*.whl
mkdir -p "$target/models"
cp -R "$bundle/models/." "$target/models"
chmod -R a+rX "$target/venv" "$target/models"

target=$(cd "$target" && pwd)
echo "Installed. To use it in this shell:"
echo "  export PATH=\"$target/venv/bin:\$PATH\" AGIL_GATEWAY_MODELS=\"$target/models\""
