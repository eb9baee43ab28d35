import json

import bpy
import pytest


def names(page):
    return [row["name"] for row in page["objects"]]


def crowd(scene, count):
    for number in range(count):
        obj = bpy.data.objects.new(f"Tree{number:05}", None)
        obj.location.x = number
        scene.collection.objects.link(obj)
        if number < 30:
            obj.select_set(True)


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("ENEMY", ["Big enemy", "Enemy[1]"]),
        ("enemy*", ["Enemy[1]"]),
        ("y[1]", ["Enemy[1]"]),
        ("ЁЛ", ["ёлка"]),
        ("*", None),
    ],
)
def test_a_pattern_is_a_substring_or_a_glob_in_any_case(tools, pattern, found):
    everything = ["Big enemy", "Enemy[1]", "ёлка"]
    for name in everything:
        tools.spawn(name, "empty")
    assert names(tools.world("list_objects", stringValue=pattern)) == (found or everything)
    assert names(tools.examine("find_objects", pattern=pattern)) == (found or everything)


def test_pages_fit_a_result_and_add_up(tools, scene):
    crowd(scene, 500)
    seen, offset = [], 0
    while offset is not None:
        page = tools.world("list_objects", offset=offset)
        assert (page["total"], len(json.dumps(page, separators=",:")) <= 8000) == (500, True)
        seen, offset = seen + names(page), page.get("nextOffset")
    assert seen == bpy.data.objects.keys()


def test_the_hierarchy_goes_by_depth(tools):
    for name, parent in [("House", None), ("Roof", "House"), ("Tile", "Roof"), ("Tree", None)]:
        tools.spawn(name, stringValue=parent)
    rows = tools.examine("get_hierarchy")["objects"]
    assert [(row["name"], row["depth"], row.get("parent")) for row in rows] == [
        ("House", 0, None),
        ("Tree", 0, None),
        ("Roof", 1, "House"),
        ("Tile", 2, "Roof"),
    ]
    assert names(tools.examine("get_hierarchy", "House", depth=1)) == ["House", "Roof"]
