"""Turn a prompt into a .blend and a picture, with your model server or else with a small starter model."""

import argparse
import itertools
import json
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import starter
from environment import ROOT, dependencies, prepare

PROMPT = "A furnished living room"
COREAI = ["-c", "import sys; from coreai_addon.cli.main import main; sys.exit(main())"]
NO_SERVER = 3
ABOUT_THE_STARTER = """
That was the starter model, SmolLM2 with 360 million parameters. It shows that everything works. It can
pick a kind of room, which CoreAI then lays out, or add one simple shape. It misreads many other requests,
gets sizes wrong, and cannot see.

For real work, install Ollama (https://ollama.com/download) and run `ollama pull qwen3.5:9b` (6.6 GB).
That model has tool support and vision, and this command will find it. Hosted models are stronger still:
see docs/models.md."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt", nargs="*", help=f'what to build (default: "{PROMPT}")')
    prompt = " ".join(parser.parse_args().prompt) or PROMPT
    # Leave by an exception, so that the private server is stopped too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return demonstrate(prepare("demo", dependencies()), prompt, ROOT / "demo-output")
    except starter.StarterError as error:
        print(error, file=sys.stderr)
        return NO_SERVER
    except KeyboardInterrupt:
        return 130


def demonstrate(python: Path, prompt: str, folder: Path) -> int:
    doctor = subprocess.run([python, *COREAI, "doctor", "--json"], cwd=ROOT, stdout=subprocess.PIPE)
    found = json.loads(doctor.stdout or "{}")
    if not found.get("ok") and found.get("configured", True):
        # A server that the user chose is never swapped for another. Other faults are printed already.
        print(found.get("next_step", ""), file=sys.stderr)
        return doctor.returncode
    blend = _unused_name(folder)
    picture = blend.with_suffix(".jpg")
    flags = ["--out", str(blend), "--snapshot", str(picture)]
    with ExitStack() as servers:
        if found["ok"]:
            print(f"Using {found['found']}")
        else:
            print("No model server with a model was found, so a private one will run the starter model.")
            starter.fetch()
            url = servers.enter_context(starter.ollama_server())
            flags += ["--provider", "ollama", "--base-url", url, "--model", starter.MODEL]
            print("On a computer without a GPU, this takes a minute or more.")
        print(f"\n> {prompt}", flush=True)
        code = subprocess.run([python, *COREAI, "ask", *flags, "--", prompt], cwd=ROOT).returncode
    if not found["ok"]:
        print(ABOUT_THE_STARTER)
    return code


def _unused_name(folder: Path) -> Path:
    """An earlier scene may have been worked on since, so it is never overwritten."""
    folder.mkdir(exist_ok=True)
    names = itertools.chain(["scene.blend"], (f"scene-{number}.blend" for number in itertools.count(2)))
    return next(folder / name for name in names if not (folder / name).exists())


if __name__ == "__main__":
    sys.exit(main())
