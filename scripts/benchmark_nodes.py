"""Time `nodes` on a 50-node graph against hand-written Python that builds the same one.

Run it with a Python that has the package. Nothing runs the geometry graph, so it has no trial.
"""

import argparse
import sys
import time
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
bpy, coreai = import_module("bpy"), import_module("coreai_addon")

# With the first node, the last and the output, these layers of three make 51 nodes.
LAYERS = 16
# The first node and its output, then the last and its input.
ENDS = {
    "shader": ("ShaderNodeTexCoord", "Object", "ShaderNodeBsdfPrincipled", "Base Color"),
    "geometry": ("GeometryNodeInputPosition", "Position", "GeometryNodeSetPosition", "Offset"),
}


def by_call(kind: str) -> Any:
    first, output, last, socket = ENDS[kind]
    nodes: list[dict[str, Any]] = [{"name": "first", "type": first}]
    previous = f"first.{output}"
    for layer in range(LAYERS):
        noise, weight, add = f"noise{layer}", f"weight{layer}", f"add{layer}"
        nodes += [
            {"name": noise, "type": "Noise Texture", "inputs": {"Vector": previous, "Scale": layer + 1.5}},
            {"name": weight, "type": "Math", "operation": "MULTIPLY", "inputs": [f"{noise}.Fac", 0.25]},
            {"name": add, "type": "Vector Math", "operation": "SUBTRACT", "inputs": [previous, weight]},
        ]
        previous = add
    nodes += [
        {"name": "last", "type": last, "inputs": {socket: previous}},
        {"name": "output", "inputs": ["last"]},
    ]
    target = {"material" if kind == "shader" else "group": "Ours"}
    done = coreai.call("world_command", action="nodes", kind=kind, nodes=nodes, **target)
    if not done:
        sys.exit(str(done.result))
    return bpy.data.materials["Ours"].node_tree if kind == "shader" else bpy.data.node_groups["Ours"]


def by_hand(kind: str) -> Any:
    if kind == "shader":
        material = bpy.data.materials.new("Bare")
        if material.node_tree is None:
            material.use_nodes = True
        tree = material.node_tree
        tree.nodes.clear()
    else:
        tree = bpy.data.node_groups.new("Bare", "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def add(idname: str, name: str) -> Any:
        node = tree.nodes.new(idname)
        node.name, node.location = name, (200 * len(tree.nodes), 0)
        return node

    first, output, last, socket = ENDS[kind]
    previous = add(first, "first").outputs[output]
    for layer in range(LAYERS):
        noise = add("ShaderNodeTexNoise", f"noise{layer}")
        noise.inputs["Scale"].default_value = layer + 1.5
        tree.links.new(previous, noise.inputs["Vector"])
        weight = add("ShaderNodeMath", f"weight{layer}")
        weight.operation, weight.inputs[1].default_value = "MULTIPLY", 0.25
        tree.links.new(noise.outputs[0], weight.inputs[0])
        total = add("ShaderNodeVectorMath", f"add{layer}")
        total.operation = "SUBTRACT"
        tree.links.new(previous, total.inputs[0])
        tree.links.new(weight.outputs[0], total.inputs[1])
        previous = total.outputs[0]
    end = add(last, "last")
    tree.links.new(previous, end.inputs[socket])
    out = add("ShaderNodeOutputMaterial" if kind == "shader" else "NodeGroupOutput", "output")
    tree.links.new(end.outputs[0], out.inputs[0])
    return tree


def measure(kind: str) -> tuple[float, float]:
    times, graphs = [], []
    for build in (by_call, by_hand):
        bpy.data.batch_remove([*bpy.data.materials, *bpy.data.node_groups])
        started = time.process_time()
        tree = build(kind)
        times.append(time.process_time() - started)
        graphs.append({(each.from_node.name, each.to_node.name, each.to_socket.name) for each in tree.links})
    if graphs[0] != graphs[1]:
        sys.exit(f"The two graphs differ: {graphs[0] ^ graphs[1]}")
    return times[0], times[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=15, help="runs of each case; the median counts")
    options = parser.parse_args()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    print(f"Blender {bpy.app.version_string}. Times are processor milliseconds.\n")
    print("| What | CoreAI | Baseline | Ratio | Target, at most |\n|---|---|---|---|---|")
    for kind in ENDS:
        measure(kind)
        runs = [measure(kind) for _ in range(options.repeats)]
        ours, bare = (1000 * median(times) for times in zip(*runs, strict=True))
        figures = f"{ours:.3g} ms | {bare:.3g} ms, hand-written Python | {ours / bare:.3g}"
        print(f"| a {kind} graph of {3 * LAYERS + 3} nodes | {figures} | 3 |")


if __name__ == "__main__":
    main()
