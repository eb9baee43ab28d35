"""Makes prefabs, materials and skies of Poly Haven's assets. The network is used off the main thread."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

import bpy
from bpy.types import Collection, Material, Object

from ...agent.cancel import Cancel
from ...agent.errors import ToolError
from ...agent.steps import Steps, Waiting
from ...polyhaven import download, files, search
from ...polyhaven.records import Kind
from ...polyhaven.service import Service
from ...tools import progress
from ...tools.names import quote
from ..core import online
from ..core.edit import Edit
from ..core.view import SceneView
from ..io import external
from ..nodes.graph import Graph, socket
from ..shading import materials, presets, textures
from . import originals, sources

T = TypeVar("T")
# On what was made of an asset: its name, authors, source and licence.
CREDIT = "coreai_credit"
_THOUSANDS: dict[Kind, int] = {"hdris": 2, "textures": 1, "models": 1}
_RESOLUTION = re.compile(r"(.*)@([1-9][0-9]?)k", re.IGNORECASE)
_INPUTS = {
    "color": "Base Color",
    "roughness": "Roughness",
    files.PACKED_MAP: "Roughness",
    "metallic": "Metallic",
    "normal": "Normal",
    "alpha": "Alpha",
}
_ANNOUNCE_SECONDS = 0.25
# For the thread to remove its unfinished files after Stop.
_JOIN_SECONDS = 2


def find(view: SceneView, query: str, kinds: Sequence[Kind], most: int) -> Steps[list[search.Hit]]:
    return _in_thread(
        view, ["Searching Poly Haven"], lambda service: search.search(service, query, kinds, most)
    )


def model(edit: Edit, key: str) -> Steps[Object | Collection]:
    folder, asset = yield from _fetch(edit, key, "models")
    with originals.reading_only(edit, folder):
        prefab: Any = originals.of_file(edit, folder / asset.roles[files.MAIN])
    if CREDIT not in prefab:
        prefab[CREDIT] = asset.record.credit
    return prefab  # type: ignore[no-any-return]


def material(edit: Edit, key: str, by_uv: bool) -> Steps[Material]:
    """One repeat is as large as the surface that was photographed."""
    folder, asset = yield from _fetch(edit, key, "textures")
    if not (sides := asset.record.metres):
        edit.note(
            f"Poly Haven gives no size for {quote(asset.id)}, so it repeats every metre. size changes that."
        )
    if "color" not in asset.roles:
        edit.note(f"{quote(asset.id)} has no colour map. set_material can give it a color.")
    with external.arriving() as made, originals.reading_only(edit, folder):
        made_material: Any = presets.build(edit, "plastic", presets.Finish(), patterned=False)
        pictures = {_INPUTS[role]: name for role, name in asset.roles.items()}
        textures.apply(edit, made_material, pictures, by_uv, sides[0] / sides[1] if sides else None)
    if files.PACKED_MAP in asset.roles:
        _unpack_channels(made_material)
    if sides and not by_uv:
        presets.adjust(edit, made_material, presets.Finish(size=sides[0]))
    made_material.name, made_material[CREDIT] = asset.id, asset.record.credit
    made_material[materials.TAG] = "polyhaven"
    _pack(made, asset.record.credit)
    return originals.shared_material(edit, made, made_material)


def panorama(edit: Edit, key: str) -> Steps[AbstractContextManager[str]]:
    """Gives a block in which the HDRI can be loaded, with its file's name. Another key stays as it is."""
    source, name = sources.split(key)
    if source != sources.POLY_HAVEN:
        return nullcontext(key)
    return _loading(edit, (yield from _fetch(edit, name, "hdris")))


@contextmanager
def _loading(edit: Edit, fetched: download.Fetched) -> Iterator[str]:
    with external.arriving() as made, originals.reading_only(edit, fetched.folder):
        yield fetched.asset.roles[files.MAIN]
    _pack(made, fetched.asset.record.credit)


def _pack(made: Sequence[Any], credit: str) -> None:
    """The .blend must not depend on the cache."""
    for block in made:
        if isinstance(block, bpy.types.Image):
            block.pack()
        if isinstance(block, bpy.types.Image | bpy.types.World):
            block[CREDIT] = credit


def _unpack_channels(material: Material) -> None:
    graph, shader = Graph(material.node_tree), materials.shaders(material)[0]
    channels = graph.add("ShaderNodeSeparateColor", {0: socket(shader, "Roughness").links[0].from_socket})
    graph.feed(socket(shader, "Roughness"), channels.outputs[1])
    graph.feed(socket(shader, "Metallic"), channels.outputs[2])
    graph.arrange()


def _fetch(edit: Edit, key: str, kind: Kind) -> Steps[download.Fetched]:
    """`key` is an id, and may end in a resolution such as `@4k`."""
    asked = _RESOLUTION.fullmatch(key)
    name, thousands = (asked[1], int(asked[2])) if asked else (key, _THOUSANDS[kind])
    lines = [f"Asking Poly Haven for {name[:50]}"]

    def tell(done: int, total: int) -> None:
        lines[0] = f"Downloading {name} from Poly Haven: {done / 2**20:.1f} of {total / 2**20:.1f} MB"

    fetched = yield from _in_thread(
        edit, lines, lambda service: download.fetch(service, name, kind, thousands, tell)
    )
    if asked and fetched.asset.resolution != f"{thousands}k":
        edit.note(f"{quote(name)} has no {thousands}k files, so it is {fetched.asset.resolution}.")
    edit.note(f"Credit: {quote(fetched.asset.record.credit)}.")
    return fetched


def _in_thread(view: SceneView, lines: list[str], work: Callable[[Service], T]) -> Steps[T]:
    """Wait for `work`, and show `lines[0]` meanwhile, which it may change."""
    if not view.settings.poly_haven:
        raise ToolError(
            "Poly Haven is off. The user can turn it on in the add-on's preferences, or with the poly_haven "
            "setting."
        )
    service, outcome = Service(view.settings, Cancel(), online.is_allowed()), Future[T]()

    def run() -> None:
        try:
            outcome.set_result(work(service))
        except Exception as error:  # noqa: BLE001 - raised again on the main thread
            outcome.set_exception(error)

    thread, announced = threading.Thread(target=run, name="coreai-poly-haven", daemon=True), 0.0
    thread.start()
    try:
        while not outcome.done():
            if time.monotonic() - announced > _ANNOUNCE_SECONDS:
                announced = time.monotonic()
                progress.announce(lines[0])
            yield Waiting(lines[0])
    finally:
        service.cancel.stop()
        thread.join(_JOIN_SECONDS)
        progress.announce("")
    return outcome.result()
