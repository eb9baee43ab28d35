import base64
import io
import json
import re
from dataclasses import replace
from pathlib import Path

import PIL.Image
import pytest

from coreai_addon.cli.evaluation import running
from coreai_addon.cli.evaluation.measures import Scene
from coreai_addon.cli.evaluation.tasks import TASKS
from coreai_addon.scene.checking import eval_capture
from support.server import MODEL, Fail, Stall, call

PLACE = call("world_command", action="place", targetName="Cup", relation="on", reference="Table")
BY_NAME = {task.name: task for task in TASKS}


def unmet(task, solve):
    return [item.text for item in running.attempt(task, solve, with_pictures=False).criteria if not item.met]


def answered(name, code):
    return unmet(replace(BY_NAME[name], reference=code), running.scripted("reference"))


@pytest.mark.parametrize(
    "name",
    [pytest.param(task.name, marks=pytest.mark.any_bpy if n % 5 else ()) for n, task in enumerate(TASKS)],
)
def test_a_grader_passes_the_reference_and_fails_nothing_and_a_mistake(name):
    task = BY_NAME[name]
    assert unmet(task, running.scripted("reference")) == []
    assert unmet(task, running.scripted("nothing"))
    assert unmet(task, running.scripted("wrong"))


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("fence", 'post("P", 0.1, 1.2, 5, 5); world.arrange("P", "row", 10, {step = {x = -0.9, y = 1.2}})'),
        (
            "table",
            'desk("T", 4, 4); world.change("T", {rz = 90}); world.join("T top", {"T leg 1", "T leg 2"})',
        ),
        ("staircase", 'for i = 1, 8 do box("S" .. i, 0.3, 1, 0.04, -0.3 * i, 2, 0.18 * i - 0.04) end'),
        ("sunset", 'world.set_lighting("sunset")'),
        (
            "glass-and-gold",
            'world.set_material("Jug", {material = "glass"}); '
            'world.set_material("Plate", {material = "gold"})',
        ),
    ],
)
def test_another_right_answer_passes_too(name, code):
    assert answered(name, code) == []


@pytest.mark.parametrize("code", ["", 'box("A", 0, 0, 0, 0, 0, 1); lamp("L", 0, 0, 1, {}); world.frame("A")'])
def test_every_grader_copes_with_a_scene_that_lacks_all_it_needs(scene, code):
    running.scripted("reference")(replace(TASKS[0], reference=code))
    still = eval_capture.record([1])[1]
    grades = {task.name: task.grade(Scene(still, dict.fromkeys(task.frames, still), still)) for task in TASKS}
    assert [name for name, criteria in grades.items() if all(item.met for item in criteria)] == [
        "clear-rocks"
    ]


def test_moving_the_table_to_the_cup_is_no_answer():
    code = 'world.move_by("Table", {x = -2, y = -1}); world.place("Cup", "on", "Table")'
    assert answered("cup-on-table", code) == ["The rest is as it was"]


def test_a_run_reports_score_cost_and_pictures_and_keeps_text_as_text(coreai, server):
    server.add(PLACE, "<script>alert(1)</script>", "I have done it.")
    ran = coreai("eval", "Cup_On_Table", "book-on-chair", "--out-dir", "out", "--json")
    results, page = json.loads(Path("out/results.json").read_text()), Path("out/report.html").read_text()
    assert (ran.code, ran.json) == (0, {"ok": True, **results, "error": None})
    assert (results["model"], results["scripted"], results["score"], results["rounds"]) == (
        MODEL,
        None,
        0.5,
        3,
    )
    assert [task["passed"] for task in results["tasks"]] == [True, False]
    assert results["input_tokens"] == sum(task["input_tokens"] for task in results["tasks"]) > 0
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    pictures = [
        PIL.Image.open(io.BytesIO(base64.b64decode(data))) for data in re.findall('base64,(.*?)"', page)
    ]
    assert [picture.size for picture in pictures] == [(480, 270)] * 4
    assert pictures[0].tobytes() != pictures[1].tobytes()
    assert "cup" not in json.dumps(server.requests[-1]["messages"][1:]).lower()


def test_scripts_are_never_shown_as_a_model_and_no_report_is_overwritten(coreai):
    words = ("eval", "swap", "--scripted", "reference", "--no-pictures", "--out-dir", "out")
    assert "not a model: 1 of 1 passed" in coreai(*words).out
    assert json.loads(Path("out/results.json").read_text())["model"] is None
    assert "another run" in coreai(*words).err


def test_a_task_that_runs_out_of_time_fails_and_the_next_runs(coreai, server):
    server.add(Stall(), "No.")
    ran = coreai("eval", "swap", "tidy", "--timeout", 2, "--no-pictures", "--json")
    assert [task["error"] for task in ran.json["tasks"]] == ["Stopped at the limit of 2 s.", None]


def test_a_server_that_keeps_refusing_ends_the_run_and_keeps_the_results(coreai, server):
    server.add(*[Fail(401, "Bad key")] * 3)
    ran = coreai("eval", "editing", "--no-pictures", "--out-dir", "out")
    assert ran.code == 3
    assert json.loads(Path("out/results.json").read_text())["server_failures"] == 3
    assert "0 of 3 passed, and the server failed in 3" in Path("out/report.html").read_text()


def test_the_list_has_every_category_and_a_wrong_name_gets_the_nearest(coreai):
    tasks = coreai("eval", "--list", "--json").json["tasks"]
    assert len({task["name"] for task in tasks}) == len(tasks) == 82
    assert len({task["category"] for task in tasks}) == 15
    ran = coreai("eval", "snowmen")
    assert (ran.code, '"snowman"' in ran.err) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_other_wordings_take_the_place_of_the_prompts_and_results_are_kept(coreai, server, encoding):
    Path("de.json").write_text('{"Cup_On_Table": "Stell die Tasse auf den Tisch, schön."}', encoding=encoding)
    server.add(PLACE, "Fertig.")
    results = coreai("eval", "--prompts", "de.json", "--no-pictures", "--json").json
    (task,) = results["tasks"]
    assert (results["prompts"], task["passed"], task["changed"]) == ("de.json", True, True)
    assert '"Cup" is on "Table"' in task["calls"][0]["result"]
    assert server.requests[0]["messages"][-1]["content"].endswith("Tisch, schön.")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('{"swop": "a"}', '"swap"'),
        ('{"swap": "a", "Swap": "b"}', "two wordings"),
        ('{"swap": ["a"]}', "must be a text"),
        ('{"swap": " "}', "not empty"),
        ('["swap"]', "no JSON object"),
        ('{"swap": "a",\n', "line 2"),
        ("{}", "none of the chosen"),
    ],
)
def test_a_wrong_file_of_wordings_is_refused_before_any_task(coreai, text, told):
    Path("bad.json").write_text(text)
    ran = coreai("eval", "--prompts", "bad.json")
    assert (ran.code, told in ran.err) == (2, True)


def test_the_first_suite_still_runs_as_a_set_under_its_own_version(coreai):
    assert len(coreai("eval", "--suite", 1, "--list", "--json").json["tasks"]) == 47
    words = ("eval", "swap", "--scripted", "reference", "--no-pictures", "--json", "--out-dir")
    runs = [coreai(*words, "old", "--suite", 1).json, coreai(*words, "new").json]
    assert [(run["suite_version"], run["suite_size"]) for run in runs] == [(1, 47), (2, 82)]
    assert [coreai("eval", *wrong).code for wrong in (("--suite", 3), ("--suite", 1, "rigging"))] == [2, 2]


def test_the_example_has_another_wording_for_every_task_of_the_first_suite(coreai):
    example = Path(__file__).parents[2] / "examples" / "other_wordings.json"
    listed = coreai("eval", "--prompts", example, "--list", "--json").json["tasks"]
    reworded = [task["name"] for task in listed if task["prompt"] != BY_NAME[task["name"]].prompt]
    assert reworded == [task.name for task in TASKS if task.since == 1]
