"""Windows' Python and bpy under Wine, with no network but their own loopback."""

import os
import subprocess
import tempfile

from support.blender import CACHE, ROOT
from support.real_parts import missing

WINDOWS = CACHE / "windows"
PATIENCE = 550
# Without /sys, Blender starts hundreds of threads. Every Wine process ends with the namespace.
_CHROOT = """
    root=$1; shift
    mount -t tmpfs tmpfs "$root/tmp" || exit
    for shared in "$1" "$2" "$3"; do
        mkdir -p "$root$shared" && mount --bind "$shared" "$root$shared" || exit
    done
    start=$1; shift 3
    mount -t proc proc "$root/proc" && mount -t sysfs sysfs "$root/sys" && mount --rbind /dev "$root/dev" &&
    chroot "$root" ip link set lo up && chroot "$root" env -C "$start" "$@"
"""


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    """A new Windows, with all of its files under `folder`."""

    def __init__(self, folder):
        self.folder = folder.resolve()
        needed = (CACHE / "trixie/usr/bin/wine", WINDOWS / "requirements.txt")
        if not all(map(os.path.lexists, needed)) or os.geteuid() != 0:
            missing("Run .ci/parts/50-wine.sh, and these tests, as root.")
        self._run("sh", "-c", "wine wineboot --init && wineserver --kill && wineserver --wait")

    def python(self, *arguments, **variables):
        """Run Windows' Python in the checkout, and give what it printed. It must succeed."""
        return self._run("wine", WINDOWS / "python/python.exe", *arguments, **variables)

    def _run(self, *command, **variables):
        namespaces = ["unshare", "--mount", "--net", "--pid", "--fork", "--kill-child"]
        environment = {
            "PATH": "/usr/bin:/usr/sbin:/bin:/sbin",
            "HOME": str(self.folder),
            "LANG": "C.UTF-8",
            "XDG_RUNTIME_DIR": "/tmp",
            "WINEPREFIX": str(self.folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=d",
            "WINEPATH": windows_path(WINDOWS / "python/Library/bin"),
        }
        with tempfile.TemporaryFile("a+", errors="replace") as log:
            try:
                code = subprocess.run(
                    [
                        *namespaces,
                        "sh",
                        "-c",
                        _CHROOT,
                        "sh",
                        CACHE / "trixie",
                        ROOT,
                        WINDOWS,
                        self.folder,
                        *command,
                    ],
                    env=environment | variables,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    timeout=PATIENCE,
                ).returncode
            except subprocess.TimeoutExpired:
                code = f"no end in {PATIENCE} s"
            log.seek(0)
            printed = log.read()
        assert code == 0, f"{code}\n{printed[-20_000:]}"
        return printed
