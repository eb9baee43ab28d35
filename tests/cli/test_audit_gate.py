"""A pipeline gates assets as the manual tells it to."""

import json
import re
import shlex
from pathlib import Path

import bpy
import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "audit.md").read_text(encoding="utf-8")
SECTION = PAGE.partition("## Gating assets")[2].partition("\n## ")[0]
BLOCKS = dict(re.findall(r"^```(\w+)\n(.*?)^```", SECTION, re.M | re.S))
COMMAND = shlex.split(BLOCKS["sh"])[1:]


@pytest.fixture
def crate(coreai, tools):
    """More faults than fit into a model's page."""
    for number in range(60):
        layers = tools.spawn(f"Plank {number}").data.uv_layers
        layers.remove(layers[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("crate.blend").absolute()))
    Path("audit.json").write_text(BLOCKS["json"], encoding="utf-8")
    Path("gate.lua").write_text(BLOCKS["lua"], encoding="utf-8")


def test_the_report_is_whole_and_its_mends_let_the_asset_pass(coreai, crate):
    report = coreai(*COMMAND).json
    result = report["calls"][0]["result"]
    assert (len(result["findings"]), "nextOffset" in result, report["changed"]) == (60, False, False)
    refused = coreai("run", "gate.lua", "--blend", "crate.blend")
    assert (refused.code, "60 findings" in refused.err) == (1, True)
    Path("mends.json").write_text(json.dumps([each["mend"] for each in result["findings"]]), encoding="utf-8")
    assert coreai("run", "mends.json", "--blend", "crate.blend", "--out", "crate.blend").code == 0
    assert coreai(*COMMAND).json["calls"][0]["result"]["findings"] == []
    assert coreai("run", "gate.lua", "--blend", "crate.blend").code == 0


def test_pages_can_still_be_asked_for(coreai, crate):
    assert "nextOffset" in coreai(*COMMAND, "--set", "max_result_chars=2000").json["calls"][0]["result"]
