"""Real model servers with the starter model, each on a free loopback port."""

import sys
from pathlib import Path

import pytest

from support.real_parts import missing

# The tests run the servers as the demo does.
sys.path.append(str(Path(__file__).parents[2] / "scripts"))
import starter


def require(program):
    if not (starter.find_program(program) and starter.MANIFEST.exists()):
        missing(f"{program} or the starter model is not installed. See .ci/parts/20-model-servers.sh.")
    return starter.find_program(program)


def llama_server_with(*flags):
    port = starter.free_port()
    command = [require("llama-server"), "--model", str(starter.weights()), "--port", str(port), "--jinja"]
    greedy = ["--parallel", "1", "--temp", "0", "--n-predict", "256"]
    return starter.serving([*command, *greedy, *flags], port)


@pytest.fixture(scope="session")
def ollama():
    require("ollama")
    with starter.ollama_server() as url:
        yield url


@pytest.fixture(scope="session")
def llama_server():
    """With the model's own chat template, which knows no tools."""
    with llama_server_with("--ctx-size", "8192") as url:
        yield url


@pytest.fixture(scope="session")
def llama_server_with_tools():
    template = Path(__file__).with_name("tools_template.jinja")
    with llama_server_with("--ctx-size", "2048", "--chat-template-file", str(template)) as url:
        yield url
