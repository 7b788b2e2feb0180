"""Run a notebook's cells in a fresh kernel of this Python."""

import asyncio
import os
import subprocess
import tempfile
import threading
from collections.abc import Awaitable
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from mahaedu.publish.sources import BuildError, plain

CELL_SECONDS = 600
_KERNEL_OPTIONS = ["--InlineBackend.figure_formats=retina", "--HistoryManager.enabled=False"]
# Pages run side by side, so each gets one thread; set order must not vary between builds.
_KERNEL_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
}


def run(notebook: NotebookNode, stop: threading.Event) -> None:
    """Fill in the notebook's outputs, in an empty folder. Setting `stop` ends the kernel."""
    # With no folders to search, "python3" is this interpreter, whatever kernels the user has.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook,
        km=manager,
        timeout=CELL_SECONDS,
        startup_timeout=CELL_SECONDS,
        extra_arguments=list(_KERNEL_OPTIONS),
        record_timing=False,
        store_widget_state=False,
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        environment = os.environ | _KERNEL_ENVIRONMENT | {"IPYTHONDIR": folder + "/.ipython"}
        launch: dict[str, Any] = {"cwd": folder, "env": environment, "stderr": subprocess.DEVNULL}
        try:
            asyncio.run(_watch(client.async_execute(cleanup_kc=True, **launch), manager, stop))
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            raise BuildError(plain(str(error))) from None


async def _watch(work: Awaitable, manager: AsyncKernelManager, stop: threading.Event) -> None:
    """A kernel has a process group of its own, so the terminal's Ctrl+C never reaches it."""
    task = asyncio.ensure_future(work)
    while not task.done():
        if stop.is_set() and manager.provisioner:
            await manager.provisioner.kill()
        await asyncio.wait([task], timeout=0.2)
    task.result()
