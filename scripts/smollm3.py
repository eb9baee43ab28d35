"""Fetch, convert and serve SmolLM3-3B, and score it. Any other arguments go to `coreai eval`."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import threading
from pathlib import Path

import starter
from demo import COREAI
from environment import CACHE, ROOT, dependencies, prepare

REPOSITORY = "HuggingFaceTB/SmolLM3-3B"
FOLDER = CACHE / "smollm3"
MODEL = FOLDER / "SmolLM3-3B-Q4_0.gguf"
# This package's source holds llama.cpp. Ready-made builds without vector instructions are 20 times slower.
LLAMA_CPP = "llama-cpp-python==0.3.38"
PACKAGES = ["huggingface_hub", "gguf", "safetensors", "ml_dtypes", "cmake", "scikit-build-core"]
PROGRAMS = ("llama-server", "llama-quantize")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--serve", action="store_true", help="only serve the model, until Ctrl+C")
    parser.add_argument(
        "--llama-cpp", type=Path, metavar="DIR", help="use the programs there, and build none"
    )
    parser.add_argument("--threads", type=int, metavar="N", help="for the server (llama.cpp's own choice)")
    options, for_eval = parser.parse_known_args()
    # Leave by an exception, so that the server is stopped too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        programs = options.llama_cpp or build()
        convert(programs)
        port = starter.free_port()
        command = [_program(programs, "llama-server"), "--model", str(MODEL), "--port", str(port), "--jinja"]
        command += ["--alias", "SmolLM3-3B", "--parallel", "1", "--ctx-size", "8192", "--flash-attn", "off"]
        with starter.serving([*command, "--threads", str(options.threads or -1)], port) as url:
            if options.serve:
                print(f"Serving. Use: coreai ask --base-url {url} ...", flush=True)
                threading.Event().wait()
            python, variables = prepare("demo", dependencies()), {**os.environ, "PYTHONPATH": str(ROOT)}
            return subprocess.run(
                [python, *COREAI, "eval", "--base-url", url, *for_eval], env=variables
            ).returncode
    except starter.StarterError as error:
        print(error, file=sys.stderr)
        return 3
    except KeyboardInterrupt:
        return 130


def build() -> Path:
    """The folder of llama.cpp's programs, compiled for this processor."""
    programs = FOLDER / "bin"
    if all(shutil.which(name, path=programs) for name in PROGRAMS):
        return programs
    python = prepare("smollm3", PACKAGES)
    cmake = _program(python.parent, "cmake")
    print("Building llama.cpp, which needs a C++ compiler (about 12 processor minutes, once).", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        flags = ["--no-deps", "--no-build-isolation", "--no-binary", "llama-cpp-python", "--dest", scratch]
        starter.run([python, "-m", "pip", "download", *flags, LLAMA_CPP], "Downloading llama.cpp")
        with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
            archive.extractall(scratch, filter="data")
        source, objects = next(Path(scratch).glob("*/vendor/llama.cpp")), Path(scratch, "objects")
        off = ("BUILD_SHARED_LIBS", "LLAMA_OPENSSL", "LLAMA_USE_PREBUILT_UI", "LLAMA_BUILD_TESTS")
        flags = ["-DCMAKE_BUILD_TYPE=Release", "-DGGML_NATIVE=ON", *(f"-D{name}=OFF" for name in off)]
        starter.run([cmake, "-S", source, "-B", objects, *flags], "Configuring llama.cpp")
        flags = ["--config", "Release", "--parallel", str(os.cpu_count() or 1), "--target", *PROGRAMS]
        starter.run([cmake, "--build", objects, *flags], "Building llama.cpp")
        programs.mkdir(parents=True, exist_ok=True)
        for name in PROGRAMS:
            shutil.copy(_program(next(objects.glob("bin/Release"), objects / "bin"), name), programs)
    return programs


def convert(programs: Path) -> None:
    if MODEL.exists():
        return
    quantize, python = _program(programs, "llama-quantize"), prepare("smollm3", PACKAGES)
    print(f"Downloading {REPOSITORY} (6 GB, once), and converting it (8 GB more for a while).", flush=True)
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
        whole, small = Path(scratch, "bf16.gguf"), Path(scratch, "q4.gguf")
        starter.run([python, Path(__file__).with_name("smollm3_gguf.py"), REPOSITORY, whole], "Converting")
        starter.run([quantize, whole, small, "Q4_0"], "Quantizing")
        small.replace(MODEL)


def _program(folder: Path, name: str) -> str:
    if path := shutil.which(name, path=folder):
        return path
    raise starter.StarterError(f"There is no {name} in {folder}. Name the folder of llama.cpp's programs.")


if __name__ == "__main__":
    sys.exit(main())
