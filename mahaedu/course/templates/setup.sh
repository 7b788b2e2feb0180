#!/usr/bin/env bash
# Gradescope runs this once, as root, from /autograder/source, to build its image.
set -euo pipefail
source=$(cd "$(dirname "$0")" && pwd)
umask 022
export DEBIAN_FRONTEND=noninteractive

apt-get update
apt-get install -y bubblewrap python3 python3-venv
python=python3
if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    apt-get install -y python3.11 python3.11-venv
    python=python3.11
fi

"$python" -m venv "$source/../venv"
"$source/../venv/bin/python" -m pip install "$(echo "$source"/mahaedu-*.whl)[full]"
chmod 700 "$source"
