"""Time `audit` against reading the same meshes, at two sizes. Run it with a Python that has the package."""

import argparse

from benchmark_check import bpy, build, coreai, seconds


def make_distinct() -> None:
    """No two meshes are alike, so that nothing which is learnt of one serves another."""
    for number, mesh in enumerate(bpy.data.meshes):
        mesh.vertices[0].co.z += number * 1e-6


def measure(count: int, title: str) -> float:
    planted = [obj for obj in bpy.data.objects if obj.type == "MESH"][7::500]
    for obj in planted:
        obj.data.flip_normals()
    bpy.context.view_layer.update()
    results = []
    audit = seconds(lambda: results.append(coreai.call("scene_tool", action="audit").result))
    # The least that an audit of real geometry can do in plain Python.
    read = seconds(lambda: [sum(face.area for face in mesh.polygons) for mesh in bpy.data.meshes])
    for obj in planted:
        obj.data.flip_normals()
    counts = results[0]["counts"]
    print(f"{count:,} objects, {title}: {audit:.2f} s, {audit / read:.1f} times a loop over their faces")
    print(f"  found {counts.get('flipped_faces')} of {len(planted)} planted faults; all findings: {counts}")
    return audit


def measure_cases(count: int) -> list[float]:
    build(count)
    coreai.call("world_command", action="frame")
    coreai.call("world_command", action="add_light", type="sun")
    times = [measure(count, "lit")]
    # A sun from below, so that every ray that an audit may cast is cast.
    bpy.data.objects["Sun Light"].rotation_euler = (3.14, 0, 0)
    make_distinct()
    return [*times, measure(count, "dark, and no two meshes alike")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=10_000)
    count = parser.parse_args().objects
    print("Times are processor seconds.")
    pairs = zip(measure_cases(count // 10), measure_cases(count), strict=True)
    print(
        "Ten times the objects took",
        " and ".join(f"{many / few:.1f}" for few, many in pairs),
        "times as long.",
    )


if __name__ == "__main__":
    main()
