"""End a server that a test started."""

import subprocess


def stop(process):
    """Ask first, and then insist: Jupyter sometimes never finishes shutting down."""
    process.terminate()
    try:
        process.wait(20)
    except subprocess.TimeoutExpired:
        process.kill()
