"""One prompt or script for a whole table, or for a folder of models."""

import json
from pathlib import Path

import bpy
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from coreai_addon.agent.errors import UsageError
from coreai_addon.agent.settings import Settings
from coreai_addon.cli.batch import assets, placeholders
from coreai_addon.cli.batch.jobs import Common, read_jobs
from coreai_addon.scene.actions.import_file import MODELS

pytestmark = pytest.mark.any_bpy

QUICK = ("--out-dir", "out", "--no-pictures", "--jobs", 1)


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.csv", **common):
        (tmp_path / name).write_text(text, "utf-8")
        return read_jobs(tmp_path / name, Settings(), "Designer", Common(**common))

    return read


def results(name):
    return [call["result"] for call in json.loads(Path(f"out/{name}.transcript.json").read_text())["calls"]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'thing,Colour\nchair,"red, dark"\nlamp,\n'),
        ("a.csv", "Things to make\n;\n COLOUR ;Thing;Notes\nred, dark;chair;x\n;;\n;lamp"),
        ("a.csv", '```csv\nthing,colour\nchair,"red, dark"\nlamp\n```\n'),
        ("a.jsonl", '{"thing": "chair", "colour": "red, dark"}\n{"Thing": "lamp", "colour": null}'),
    ],
)
def test_one_prompt_takes_each_rows_columns(read, name, text):
    jobs = read(text, name, prompt="a {thing} ({Colour})")
    assert [(job.name, job.prompt) for job in jobs] == [
        ("a-chair-red-dark", "a chair (red, dark)"),
        ("a-lamp", "a lamp ()"),
    ]


def test_a_rows_own_prompt_keeps_braces_that_name_no_column(read):
    assert read("prompt,n\n{n} signs that say {hello},3\n")[0].prompt == "3 signs that say {hello}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "thing,color\nchair,red\n",
            r"line 2: the prompt has \{colour\}, and this row has only: thing, color",
        ),
        ("thing,colour,colour\nchair,red,blue\n", "colour is there twice"),
        ("chair,red\n", "no header row. Add one that names the columns: colour, thing"),
    ],
)
def test_a_table_that_does_not_fit_the_prompt_starts_nothing(read, text, message):
    with pytest.raises(UsageError, match=message):
        read(text, prompt="a {colour} {thing}")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a;0.4;red\nb;1.8;blue\nTotal;2.2;", "line 4: .* totals, as its width is"),
        ("a;0,4;red\nb;1,8;blue\nc;1;red\n;;\nSumme;3,2;-", "line 6: .* totals"),
        ("a;1;red\nb;2;blue\n合計;3;", "line 4: .* totals"),
        ("a;1,200.5;red\nb;900;blue\nAll;2,100.5;", "line 4: .* totals"),
        (";m;\na;0.4;red", "line 2: .* units, as width is 'm'"),
        ("text;[cm];name\na;40;red\nb;180;blue", "line 2: .* units"),
    ],
)
def test_a_row_of_totals_or_units_starts_nothing(read, rows, message):
    with pytest.raises(UsageError, match=message):
        read(f"name;width;colour\n{rows}\n", prompt="{width} {colour}")


@pytest.mark.parametrize(
    ("widths", "wanted"),
    [
        ("1 2 3", "1 2 3"),
        ("2 2 4", "2 2 4"),
        ("0 5 5", "0 5 5"),
        ("1 6 2 3", "1 6 2 3"),
        ("1 auto 2", "1 auto 2"),
        ("0,4 2 1,250", "0.4 2 1.250"),
        ("1,250 7", "1,250 7"),
        ("0,4 1.200,25", "0.4 1200.25"),
        ("1,2 1,2,3", "1,2 1,2,3"),
    ],
)
def test_other_numbers_are_jobs_and_a_decimal_comma_is_a_point(read, widths, wanted):
    rows = "".join(f"job{number};{width}\n" for number, width in enumerate(widths.split()))
    assert [job.prompt for job in read(f"name;width\n{rows}", prompt="{width}")] == wanted.split()


@given(st.text(), st.text())
def test_a_value_goes_into_a_prompt_as_it_is(first, second):
    assert placeholders.fill("{a}|{b}", {"a": first + "{b}", "b": second}) == f"{first}{{b}}|{second}"


def test_values_stay_data_in_lua_and_a_changed_one_runs_its_job_again(coreai):
    Path("box.lua").write_text("report(job.name, job.Label, job.width * 2, job.colour or 'plain')")
    table = 'name,label,Width,colour\na,"]]"") error(\'ü\') --",1.5,\nb,007,{},red\n'
    Path("boxes.csv").write_text(table.format(2), "utf-8")
    assert coreai("batch", "boxes.csv", "--script", "box.lua", *QUICK).code == 0
    assert (results("a"), results("b")) == (["a ]]\") error('ü') -- 3.0 plain"], ["b 007 4 red"])
    Path("boxes.csv").write_text(table.format(3), "utf-8")
    assert "1 of 2 jobs are done already" in coreai("batch", "boxes.csv", "--script", "box.lua", *QUICK).err
    assert results("b") == ["b 007 6 red"]


def test_a_script_goes_over_a_folder_of_models(coreai, scene):
    for folder in ("kit/props", "converted"):
        Path(folder).mkdir(parents=True)
    trimesh.creation.box((1, 1, 1)).export("kit/props/crate.gltf.glb")
    trimesh.creation.box((3, 3, 3)).export("kit/wall.stl")
    Path("kit/broken.glb").write_text("no model")
    bpy.ops.mesh.primitive_cube_add(size=8)
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("kit/wall.blend").absolute()), copy=True)
    Path("double.lua").write_text(
        "coreai_world_change(job.object or 'Cube', {scale = 2}) coreai_world_export(job.name .. '.stl')"
    )
    words = ("batch", "kit", "--script", "double.lua", "--allow-folder", "converted", "--json", *QUICK)
    jobs = coreai(*words).json["jobs"]
    assert [job["name"] for job in jobs if "cannot read" in (job["error"] or "")] == ["broken"]
    sizes = {path.stem: trimesh.load(path).extents[0] for path in Path("converted").iterdir()}
    assert sizes == pytest.approx({"props_crate": 2, "wall_stl": 6, "wall_blend": 16})
    assert "3 of 4 jobs are done already" in coreai(*words).err


def test_results_within_the_folder_are_not_taken_for_models(tmp_path):
    (tmp_path / "out").mkdir()
    for name in ("chair.OBJ", "out/chair.blend", "._chair.obj"):
        (tmp_path / name).touch()
    jobs = read_jobs(tmp_path, Settings(), "Designer", Common("paint {file}"), tmp_path / "out")
    assert [job.prompt for job in jobs] == ["paint chair.OBJ"]
    with pytest.raises(UsageError, match="by --prompt or --script"):
        read_jobs(tmp_path, Settings(), "Designer")


def test_a_batch_knows_every_format_that_can_be_imported():
    assert set(assets.SUFFIXES) == set(MODELS)
