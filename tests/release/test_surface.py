"""A program that was written against a release still finds all that it uses."""

import inspect
import re
import tomllib
from pathlib import Path

import pytest

import coreai_addon as coreai
from support import surface

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def broken_promises(released, present):
    gone = {line for line in released - present if not line.startswith("needs ")}
    # What is new may ask for whatever it likes.
    demands = {line for line in present - released if line.startswith("needs ")}
    return sorted(gone | {line for line in demands if line[6:].rpartition(": ")[0] in released})


@pytest.mark.parametrize("listed", sorted(HERE.glob("*/surface.txt")), ids=lambda path: path.parent.name)
def test_a_release_s_surface_is_still_there(scene, listed):
    released = set(listed.read_text(encoding="utf-8").splitlines())
    assert broken_promises(released, set(surface.lines())) == []


def test_a_removal_and_a_new_demand_are_breaks_and_an_addition_is_none():
    released = {"tool a", "tool a x", "needs tool a: x"}
    assert broken_promises(released, {"tool a", "tool a x", "tool b", "needs tool b: y"}) == []
    assert broken_promises(released, {"tool a", "needs tool a: y"}) == ["needs tool a: y", "tool a x"]


def test_the_package_and_the_manifest_have_one_version():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    assert coreai.__version__ == manifest["version"]


def public_signatures():
    for value in (getattr(coreai, name) for name in coreai.__all__):
        if inspect.isclass(value) and value.__module__.startswith("coreai_addon"):
            members = (getattr(value, name) for name in vars(value) if not name.startswith("_"))
            yield from map(inspect.signature, filter(callable, members))
            if hasattr(value, "__dataclass_fields__"):
                yield inspect.signature(value)
        elif inspect.isfunction(value):
            yield inspect.signature(value)


def test_the_types_in_public_signatures_are_exported():
    used = set(re.findall(r"coreai_addon[\w.]*\.(\w+)", " ".join(map(str, public_signatures()))))
    assert "Usage" in used
    assert used <= set(coreai.__all__)
