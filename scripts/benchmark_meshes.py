"""Time `edit_mesh` and `repair_mesh` against the same work written with bare bmesh, and how `unwrap` grows.

Run it with a Python that has the package.
"""

import argparse
import math
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
bpy, bmesh, coreai = import_module("bpy"), import_module("bmesh"), import_module("coreai_addon")

Work = Callable[[Any], None]


def build(faces: int, prepare: Work) -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    side = math.isqrt(faces - 1) + 1
    bpy.ops.mesh.primitive_torus_add(
        major_radius=10, minor_radius=4, major_segments=side, minor_segments=side
    )
    with_bmesh(bpy.context.object.data, prepare)
    bpy.context.view_layer.update()
    return bpy.context.object


def with_bmesh(mesh: Any, work: Work) -> None:
    bm = bmesh.new()
    bm.from_mesh(mesh)
    work(bm)
    bm.to_mesh(mesh)
    bm.free()
    mesh.update()


def upper(bm: Any) -> list[Any]:
    return [face for face in bm.faces if face.normal.z >= math.cos(math.radians(30))]


def panels(bm: Any) -> None:
    faces = upper(bm)
    bmesh.ops.inset_individual(bm, faces=faces, thickness=0.01, use_even_offset=True, use_interpolate=True)
    faces = bmesh.ops.extrude_discrete_faces(bm, faces=faces)["faces"]
    bmesh.ops.translate(bm, verts=[vertex for face in faces for vertex in face.verts], vec=(0, 0, 0.1))


def lift(bm: Any) -> None:
    bmesh.ops.translate(bm, verts=list({v for face in upper(bm) for v in face.verts}), vec=(0, 0, 0.1))


def chamfer(bm: Any) -> None:
    edges = [edge for edge in bm.edges if (edge.verts[0].co.z + edge.verts[1].co.z) / 2 >= 3.8 - 1e-4]
    bmesh.ops.bevel(bm, geom=edges, offset=0.01, affect="EDGES", clamp_overlap=True, loop_slide=True)


def damage(bm: Any) -> None:
    bmesh.ops.split_edges(bm, edges=bm.edges[:][::50])
    bmesh.ops.reverse_faces(bm, faces=bm.faces[:][::100])


def mend(bm: Any) -> None:
    bmesh.ops.remove_doubles(bm, verts=bm.verts, dist=0.0001)
    bmesh.ops.dissolve_degenerate(bm, edges=bm.edges, dist=1e-7)
    bmesh.ops.delete(bm, geom=[vertex for vertex in bm.verts if not vertex.link_faces], context="VERTS")
    bmesh.ops.recalc_face_normals(bm, faces=bm.faces)


def editing(*steps: dict[str, Any]) -> dict[str, Any]:
    return {"action": "edit_mesh", "select": {"facing": "up"}, "steps": list(steps)}


CASES: dict[str, tuple[Work, Work, dict[str, Any]]] = {
    "`edit_mesh`, inset and extrude": (
        lambda bm: None,
        panels,
        editing(
            {"op": "inset", "amount": 0.01, "individual": True},
            {"op": "extrude", "z": 0.1, "individual": True},
        ),
    ),
    "`edit_mesh`, one move": (lambda bm: None, lift, editing({"op": "move", "z": 0.1})),
    "`edit_mesh`, a bevel": (
        lambda bm: None,
        chamfer,
        editing({"op": "bevel", "amount": 0.01, "select": {"type": "edges", "min": {"z": 3.8}}}),
    ),
    "`repair_mesh`": (damage, mend, {"action": "repair_mesh"}),
}


def measure(faces: int, prepare: Work, by_hand: Work, call: dict[str, Any]) -> tuple[float, float]:
    obj = build(faces, prepare)
    started = time.process_time()
    with_bmesh(obj.data, by_hand)
    bare, wanted = time.process_time() - started, len(obj.data.vertices)
    obj = build(faces, prepare)
    started = time.process_time()
    done = coreai.call("world_command", targetName=obj.name, **call)
    ours = time.process_time() - started
    if not done or not done.result["changed"] or len(obj.data.vertices) != wanted:
        sys.exit(f"The two results differ: {done.result}")
    return ours, bare


def unwrap(count: int) -> float:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.mesh.primitive_cube_add()
    for number in range(count):
        box = bpy.data.objects.new(f"Box {number}", bpy.context.object.data.copy())
        bpy.context.scene.collection.objects.link(box)
    bpy.context.view_layer.update()
    started = time.process_time()
    if not (done := coreai.call("world_command", action="unwrap", targetName="Box *")):
        sys.exit(done.result)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faces", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3, help="runs of each case; the median counts")
    options = parser.parse_args()
    print("Times are processor seconds.\n")
    print("| What | CoreAI | Baseline | Ratio | Target, at most |\n|---|---|---|---|---|")
    for what, case in CASES.items():
        measure(100, *case)
        runs = [measure(options.faces, *case) for _ in range(options.repeats)]
        ours, bare = map(median, zip(*runs, strict=True))
        figures = f"{ours:.3g} s | {bare:.3g} s, bmesh | {ours / bare:.3g}"
        print(f"| {what}, {options.faces:,} faces | {figures} | 1.5 |")
    unwrap(3)
    few, many = (median(unwrap(count) for _ in range(options.repeats)) for count in (50, 500))
    print(f"| `unwrap` of 500 objects | {many:.3g} s | {few:.3g} s, 50 objects | {many / few:.3g} | 15 |")


if __name__ == "__main__":
    main()
