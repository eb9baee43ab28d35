"""Searching the user's asset libraries, their cached index, and their materials."""

import json
import uuid

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coreai_addon.scene.assets import catalogues, library_index
from support.scenes import refused, reopen, state

SEATING = "11111111-aaaa-4aaa-8aaa-111111111111"
CATALOGUES = f"# Catalogues\n\nVERSION 1\n\n{SEATING}:Möbel/Seating:Möbel-Seating\n"


def mark(block, *tags, **fields):
    block.asset_mark()
    for tag in tags:
        block.asset_data.tags.new(tag)
    for name, value in fields.items():
        setattr(block.asset_data, name, value)
    return block


def save(path, *blocks):
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.data.libraries.write(str(path), set(blocks), fake_user=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


@pytest.fixture
def library(tools, tmp_path):
    folder = tmp_path / "Props"
    velvet, wood = mark(bpy.data.materials.new("Red Velvet"), "plush"), mark(bpy.data.materials.new("Wood"))
    velvet.diffuse_color, wood.roughness = (1, 0, 0, 1), 0.125
    throne = mark(tools.spawn("SM_Throne01", material="Red Velvet"), "royal", catalog_id=SEATING)
    rock = mark(tools.spawn("Boulder", "sphere", material="Red Velvet"), description="Covered in lichen")
    save(folder / "deep" / "things.BLEND", velvet, wood, throne, rock)
    (folder / catalogues.FILE).write_text(CATALOGUES, encoding="utf-8")
    libraries = bpy.context.preferences.filepaths.asset_libraries
    added = libraries.new(name="Test", directory=str(folder))
    yield folder
    libraries.remove(added)


def found(tools, words):
    rows = tools.world("list_prefabs", stringValue=words)["prefabs"]
    return [row["key"] for row in rows if row["source"] == "library"]


def test_assets_are_found_by_name_tag_catalogue_and_description(tools, library):
    before = state()
    assert tools.world("list_prefabs", stringValue="royal thrones")["prefabs"][0] == {
        "key": "SM_Throne01",
        "source": "library",
        "catalogue": "Möbel/Seating",
        "tags": ["royal"],
    }
    searched = [found(tools, words) for words in ("ROYAL", "möbel/seat", "seating", "lichen", "plush")]
    assert searched == [["SM_Throne01"]] * 3 + [["Boulder"], []]
    assert state() == before


def test_catalogue_files_as_users_save_them(tools, library):
    (library / catalogues.FILE).unlink()
    file = library / catalogues.FILE.upper()
    typed = f" {SEATING.upper()} : /Möbel\\Seating/ "
    for data in (
        CATALOGUES.replace("\n", "\r\n").encode("utf-8-sig"),
        CATALOGUES.replace("\n", "\r").encode("utf-16"),
        typed.encode("utf-8-sig"),
    ):
        file.write_bytes(data)
        assert found(tools, "Möbel/Seating") == ["SM_Throne01"]
    file.write_bytes(CATALOGUES.encode("cp1252"))
    assert "line 5: this is not UTF-8" in tools.world("list_prefabs", stringValue="royal")["notes"][0]
    assert found(tools, "royal") == ["SM_Throne01"]


@given(st.uuids(), st.lists(st.text("abÖ 1", min_size=1).map(str.strip).filter(bool), min_size=1), st.text())
def test_a_catalogue_is_read_whatever_follows_it(number, parts, rest):
    parsed = catalogues.parse(f"{number}:{'/'.join(parts)}:{rest}")
    assert parsed[str(number)] == "/".join(parts)
    assert all(uuid.UUID(key) for key in parsed)


def test_the_index_is_cached_and_follows_the_files(tools, library, monkeypatch):
    details, read = library_index._details, []
    monkeypatch.setattr(library_index, "_details", lambda path: read.append(path.name) or details(path))
    tools.spawn("A", "boulder")
    assert read == []
    assert found(tools, "royal") == ["SM_Throne01"]
    library_index._loaded.clear()
    for tag in ("regal", "royal gold"):
        save(library / "more.blend", mark(tools.spawn("Crown"), tag))
        assert found(tools, tag)[0] == "Crown"
    assert read == ["things.BLEND", "more.blend", "more.blend"]
    (library / "more.blend").unlink()
    assert found(tools, "royal") == ["SM_Throne01"]
    saved = json.loads(library_index.location(library.resolve()).read_bytes())
    assert (saved["version"], list(saved["files"])) == (1, ["deep/things.BLEND"])


@pytest.mark.parametrize("index", [b"\xff{", b'{"version": 1, "files": {"a": 1}}', b'{"version": 2}', None])
def test_a_damaged_index_or_file_hides_nothing(tools, library, index):
    (library / "cut.blend").write_bytes((library / "deep" / "things.BLEND").read_bytes()[:300])
    saved = library_index.location(library.resolve())
    saved.parent.mkdir(parents=True)
    saved.write_bytes(index) if index else saved.mkdir()
    answer = tools.world("list_prefabs", stringValue="royal")
    assert answer["prefabs"][0]["key"] == "SM_Throne01"
    assert '"cut.blend"' in answer["notes"][0]


def test_namesakes_are_told_apart_by_their_files(tools, library):
    save(library / "small.blend", mark(tools.spawn("Boulder", "cube")))
    keys = found(tools, "boulder")
    assert keys == ["Boulder", "library:Props/deep/things/Boulder"]
    assert [len(tools.spawn(key, key).data.vertices) > 8 for key in keys] == [False, True]


def test_assets_share_meshes_and_materials_across_calls_and_after_reopening(tools, library, tmp_path):
    tools.spawn("A", "Boulder")
    reopen(tmp_path)
    tools.spawn("B", "Boulder")
    tools.spawn("C", "SM_Throne01")
    assert (bpy.data.objects.keys(), len(bpy.data.meshes)) == (["A", "B", "C"], 2)
    assert [(each.name, each.asset_data) for each in bpy.data.materials] == [("Red Velvet", None)]


def test_materials_come_from_libraries(tools, library):
    def keys(words):
        return [row["key"] for row in tools.examine("list_materials", stringValue=words)["materials"]]

    assert (keys("plush"), keys("wood")) == (["Red Velvet"], ["wood", "library:Props/deep/things/Wood"])
    refused('Nearest: "Red Velvet"', tools.spawn, "A", material="Red Velvit")
    refused("boom", tools.lua, "coreai_world_spawn('cube', 'A', {material = 'red velvet'}) error('boom')")
    tools.spawn("Plank", material="library:wood")
    tools.spawn("Ours", material="wood")
    tools.spawn("Sofa", "sofa", material="red_velvet")
    tools.spawn("Box")
    tools.world("edit_mesh", "Box", steps=[{"op": "material", "material": "library:Wood"}])
    worn = {obj.name: obj.material_slots[-1 if obj.name == "Box" else 0].material for obj in bpy.data.objects}
    assert worn["Plank"] == worn["Box"] != worn["Ours"]
    assert (worn["Plank"].roughness, worn["Sofa"].diffuse_color[:]) == (0.125, (1, 0, 0, 1))
    assert not any(each.asset_data or each.use_fake_user for each in bpy.data.materials)
    assert len(bpy.data.libraries) == 0


def test_the_open_files_own_assets_are_searched_and_listed_once(tools, library):
    (library / "deep" / "things.BLEND").rename(library / "things.blend")
    bpy.ops.wm.open_mainfile(filepath=str(library / "things.blend"))
    rows = tools.world("list_prefabs", stringValue="royal")["prefabs"]
    assert [(row["key"], row["source"]) for row in rows] == [("SM_Throne01", "asset")]
