import runpy
import sys
from pathlib import Path

import bpy

from support.server import call

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(name, monkeypatch, *words):
    monkeypatch.setattr(sys, "argv", [name, *words])
    return runpy.run_path(str(EXAMPLES / name), run_name="__main__")


def test_the_merchant_sells_only_what_is_in_stock(server, monkeypatch, capsys):
    server.add(
        call("get_inventory"),
        "A sword.",
        call("sell", item="Wand"),
        call("sell", item="iron sword"),
        "Yours.",
    )
    assert run("merchant.py", monkeypatch)["STOCK"][0]["quantity"] == 2
    assert "not in stock" in capsys.readouterr().out


def test_the_headless_script_saves_the_table_and_what_the_model_added(server, monkeypatch, tmp_path):
    server.add(call("world_command", action="spawn", prefabKey="cylinder", targetName="Vase", z=1.25))
    server.then = "Added."
    run("headless.py", monkeypatch, str(tmp_path / "table.blend"), "a vase")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "table.blend"))
    assert len(bpy.data.objects["Table"].children) == 5
    assert "Vase" in bpy.data.objects
