"""How much memory another process holds."""

import ctypes
import mmap
import subprocess
import sys
from pathlib import Path


def resident_mb(pid: int) -> float:
    """0 for a process that has ended."""
    try:
        return _resident_bytes(pid) / 2**20
    except (OSError, ValueError):
        return 0


if sys.platform == "win32":

    def _resident_bytes(pid: int) -> int:
        kernel, query_limited_information = ctypes.windll.kernel32, 0x1000
        process = ctypes.c_void_p(kernel.OpenProcess(query_limited_information, False, pid))
        # PROCESS_MEMORY_COUNTERS on a 64-bit system, where the working set is the third word.
        counters = (ctypes.c_size_t * 9)()
        kernel.K32GetProcessMemoryInfo(process, counters, ctypes.sizeof(counters))
        kernel.CloseHandle(process)
        return int(counters[2])

else:

    def _resident_bytes(pid: int) -> int:
        if sys.platform == "linux":
            return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * mmap.PAGESIZE
        return int(subprocess.run(["ps", "-o", "rss=", "-p", str(pid)], capture_output=True).stdout) * 1024
