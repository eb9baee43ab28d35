"""The starter model and a private Ollama to run it, for the demo and the tests. Run this to fetch both."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from environment import BPY_PYTHONS, CACHE, prepare

REPOSITORY = "HuggingFaceTB/SmolLM2-360M-Instruct"
MODEL = "smollm2-starter:360m"
SERVERS = CACHE / "servers"
FOLDER = CACHE / "starter"
MANIFEST = FOLDER.joinpath("models", "manifests", "registry.ollama.ai", "library", *MODEL.split(":"))
START_SECONDS = 120

# Greedy, so that a request always gives the same scene, and short, because so small a model can ramble.
# Ollama's usual penalty on repeats would steer it away from the very names that the examples show.
MODELFILE = """FROM ./weights
PARAMETER temperature 0
PARAMETER num_predict 256
PARAMETER repeat_penalty 1
"""
DOWNLOAD = """
import sys
from huggingface_hub import snapshot_download
snapshot_download(sys.argv[1], local_dir=sys.argv[2], allow_patterns=["*.json", "*.txt", "*.safetensors"],
                  ignore_patterns=["*/*"])
"""
HOW_TO_INSTALL = (
    "There is no model server on this computer. Install Ollama from https://ollama.com/download and run "
    "this command again, or set COREAI_BASE_URL, COREAI_MODEL and COREAI_API_KEY to use a server elsewhere."
)


class StarterError(Exception):
    """The message says what is missing and how to get it."""


def find_program(name: str) -> str | None:
    folders = [
        str(SERVERS / name / "bin"),
        str(SERVERS / name / "Library" / "bin"),
        os.environ.get("PATH", ""),
    ]
    return shutil.which(name, path=os.pathsep.join(folders))


def weights() -> Path:
    """The GGUF file that Ollama made, which llama-server can load too."""
    largest = max(json.loads(MANIFEST.read_bytes())["layers"], key=lambda layer: layer["size"])
    return FOLDER / "models" / "blobs" / str(largest["digest"]).replace(":", "-")


def fetch() -> None:
    """Install Ollama and the model into the cache folder, if they are not there yet."""
    ollama = find_program("ollama") or _install_ollama()
    recipe = FOLDER / "Modelfile"
    if MANIFEST.exists() and recipe.exists() and recipe.read_text(encoding="utf-8") == MODELFILE:
        return
    MANIFEST.unlink(missing_ok=True)
    print(f"Downloading the starter model, {REPOSITORY} (0.7 GB, once).", flush=True)
    python = prepare("hub", ["huggingface_hub"], BPY_PYTHONS)
    FOLDER.mkdir(parents=True, exist_ok=True)
    run([python, "-c", DOWNLOAD, REPOSITORY, FOLDER / "weights"], "Downloading the starter model")
    recipe.write_text(MODELFILE, encoding="utf-8")
    with ollama_server() as url:
        command = [ollama, "create", MODEL, "--quantize", "q8_0", "--file", str(recipe)]
        run(command, "Importing the starter model", {"OLLAMA_HOST": url})
    shutil.rmtree(FOLDER / "weights")


def _install_ollama() -> str:
    if conda := next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None):
        print(f"Installing Ollama from conda-forge into {SERVERS}.", flush=True)
        channel = ["--override-channels", "--channel", "conda-forge"]
        prefix = ["--prefix", str(SERVERS / "ollama")]
        subprocess.run([conda, "create", "--yes", "--quiet", *prefix, *channel, "ollama=0.24.*=cpu*"])
    if ollama := find_program("ollama"):
        return ollama
    raise StarterError(HOW_TO_INSTALL)


def run(command: Sequence[str | Path], what: str, variables: Mapping[str, str] | None = None) -> None:
    environment = {**os.environ, **(variables or {})}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise StarterError(
            f"{what} failed: {reason}\nCheck the network and the free disk space, and try again."
        )


@contextmanager
def ollama_server() -> Iterator[str]:
    """An Ollama of our own on a free loopback port. It leaves the user's Ollama and models alone."""
    port = free_port()
    variables = {
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_MODELS": str(FOLDER / "models"),
        "OLLAMA_NO_CLOUD": "1",
    }
    with serving([find_program("ollama") or "ollama", "serve"], port, variables) as url:
        yield url


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serving(command: Sequence[str], port: int, variables: Mapping[str, str] | None = None) -> Iterator[str]:
    """Run a model server until the block ends, and give its address once it answers."""
    url = f"http://127.0.0.1:{port}"
    environment = {**os.environ, **(variables or {})}
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            deadline = time.monotonic() + START_SECONDS
            while not _answers(url):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    said = log.read()[-2000:].decode(errors="replace")
                    raise StarterError(f"{command[0]} did not start. Its last words:\n{said}")
                time.sleep(0.1)
            yield url
        finally:
            server.terminate()


def _answers(url: str) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with suppress(OSError), direct.open(f"{url}/v1/models", timeout=2):
        return True
    return False


if __name__ == "__main__":
    try:
        fetch()
    except StarterError as error:
        sys.exit(str(error))
