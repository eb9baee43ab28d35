"""Seeded random walks through the gate: what a script could ask for, with handles kept throughout."""

import inspect
import random
import re
import sys
from collections import Counter
from pathlib import Path

import bpy

from coreai_addon.agent.errors import ToolError
from coreai_addon.scene.gate import methods, policy, preconditions, reading
from coreai_addon.scene.gate.handles import Handle
from coreai_addon.scene.gate.script import ScriptAccess
from coreai_addon.scene.transaction import Transaction
from support import production
from support.oracle import assert_unchanged

# As an expression, it would leave a mark in this list.
RAN = []
TEXTS = (
    "A",
    "Hips",
    "Array",
    "",
    "frame / 9",
    "var",
    "mark_run()",
    "location[0]",
    "../out.png",
    "//x/",
    "é\n",
)
_MAY_END_A_WALK = "Trying the modifiers|max_faces|would need Python"
# These lead to the most types, and are visited the most.
_RICH = ("modifiers", "constraints", "data", "node_tree", "nodes", "animation_data", "pose", "view_layers")
JUNK = (None, True, -1, 1e30, float("nan"), "x", [], [1, 2], {"a": 1}, [[0]], 10**6)


def build(folder):
    """The production scene, with what only the gate reaches."""
    scene = production.build(folder)
    objects = bpy.data.objects
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    end = {"frame_end" if bpy.app.version < (5, 0) else "length": 20}
    strips.new_effect("Title", "TEXT", 1, 1, **end), strips.new_effect("Black", "COLOR", 2, 1, **end)
    objects["Sword"].modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings.count = 5
    # It starts late, since what an unbaked simulation shows depends on the frames that were visited.
    objects["Badge"].modifiers.new("Cloth", "CLOTH").point_cache.frame_start = 100
    groups = objects["Rig"].data.collections
    groups.new("Fingers", parent=groups.new("Arms")).assign(objects["Rig"].data.bones[0])
    scene.collection.objects.link(bpy.data.objects.new("Cage", bpy.data.lattices.new("Cage")))
    # Blender cannot take these away again: see "Taking back" in docs/bpy.md.
    for obj in (obj for obj in objects if obj.type in ("MESH", "CURVE", "FONT") and not obj.library):
        if modifier := obj.modifiers.new("Collision", "COLLISION"):
            obj.modifiers.remove(modifier)
    if bpy.app.version < (5, 0):
        for block in (*bpy.data.scenes, *bpy.data.lights, *bpy.data.worlds):
            block.use_nodes = True
        for each in bpy.data.scenes:
            each.node_tree.nodes.remove(each.node_tree.nodes["Render Layers"])
    else:
        scene.compositing_node_group = bpy.data.node_groups.new("Grade", "CompositorNodeTree")
        scene.compositing_node_group.nodes.new("CompositorNodeGlare")


def is_worth_a_visit(prop, items):
    has_methods = prop.srna and (
        prop.srna.identifier in methods.METHODS or prop.identifier.endswith("_items")
    )
    return has_methods or (len(items) and policy.is_open(type(items[0])))


class Walk:
    def __init__(self, seed, edit, trace):
        self.dice, self.edit, self.trace = random.Random(seed), edit, trace
        self.access = ScriptAccess(edit)
        self.log, self.done, self.kept = [], Counter(), []

    def send(self, *request):
        """The answer, or None for a refusal. Any other exception is a fault."""
        writes = False
        try:
            writes = self.access.writes(list(request))
            line = f"{self.label(request[1])} {request}"
            if self.trace:
                print(line, file=sys.stderr, flush=True)
            steps = self.access.perform(list(request))
            answer = yield from self.edit.all_or_nothing(steps) if writes else steps
        except ToolError:
            self.done["refused"] += 1
            self.log += [f"{line}, refused"] * writes
            return None
        self.done[request[0]] += 1
        if writes:
            self.log.append(line)
        if isinstance(answer, dict) and "handle" in answer:
            self.kept.append(answer["handle"])
        return answer

    def thing(self, number):
        return self.access._things[number]

    def label(self, number):
        return self.thing(number) if self.live(number) is not None else "(gone)"

    def live(self, number):
        try:
            return self.thing(number).get() if isinstance(self.thing(number), Handle) else None
        except ToolError:
            return None

    def run(self, count):
        data = (yield from self.send("get", 0, "data", True))["handle"]
        self.kept.append((yield from self.send("get", data, "objects", True))["handle"])
        del self.kept[0]
        starts = [
            *sorted(policy.DATA),
            *["objects"] * 8,
            *["materials", "scenes", "actions", "node_groups"] * 2,
        ]
        for _ in range(count):
            self.log = []
            if self.dice.random() < 0.5:
                at = self.dice.choice(self.kept[-12:] if self.dice.random() < 0.7 else self.kept)
            else:
                kind = self.dice.choice(starts)
                at = (yield from self.send("get", data, kind, True))["handle"]
            for _ in range(self.dice.randint(1, 7)):
                at = yield from self.descend(at)
            yield from self.act(at)
        yield from self.access.gate.finish()

    def descend(self, at):
        value = self.live(at)
        if isinstance(value, bpy.types.bpy_prop_collection):
            keys = range(len(value))
        elif value is not None:
            known = policy.properties(type(value))
            keys = [
                name
                for name, prop in known.items()
                if (prop.type == "POINTER" and policy.is_open(type(getattr(value, name))))
                or (prop.type == "COLLECTION" and is_worth_a_visit(prop, getattr(value, name)))
            ]
            keys += [name for name in keys if name in _RICH] * 3
        else:
            keys = ["name"]
        answer = (yield from self.send("get", at, self.dice.choice(keys), True)) if keys else None
        return answer["handle"] if isinstance(answer, dict) and "handle" in answer else at

    def act(self, at):
        value, dice = self.live(at), self.dice
        if value is None:
            yield from self.send("set", at, "name", True, "Stale")
        elif isinstance(value, bpy.types.bpy_prop_collection) or dice.random() < 0.3:
            names = [name for name in methods.names(self.thing(at), value) if name not in methods.LOOKUPS]
            own = [name for name in names if not name.startswith("foreach")]
            name = dice.choice(own if own and dice.random() < 0.8 else [*names, "keys"])
            yield from self.send("call", at, name, *self.arguments(at, value, name))
        elif dice.random() < 0.08:
            yield from self.send(
                "set", at, dice.choice(["count", "Plant", "mine"]), False, self.pick(2, 1.5, *JUNK)
            )
        else:
            known = list(policy.properties(type(value)).values())
            writable = [prop for prop in known if policy.is_writable(value, prop)]
            for prop in dice.choices(writable or known, k=3):
                yield from self.send("get", at, dice.choice(known).identifier, True)
                yield from self.send("set", at, prop.identifier, True, self.value(prop))

    def pick(self, *choices):
        return self.dice.choice(choices)

    def handle_of(self, kind, within=None):
        """One that was kept, which may be stale, or a new one."""
        found = [item for item in within or () if isinstance(item, kind) and policy.is_open(type(item))]
        if found and self.dice.random() < 0.9:
            return self.dice.choice(found)
        kept = [number for number in self.kept if isinstance(self.live(number), kind)]
        return {"$handle": self.dice.choice(kept or self.kept)}

    def value(self, prop, at=None):
        dice = self.dice
        if dice.random() < 0.06:
            return dice.choice(JUNK)
        if prop.type == "POINTER":
            return self.pointer(getattr(bpy.types, prop.fixed_type.identifier, bpy.types.ID), at)
        if prop.type == "STRING":
            return dice.choice(TEXTS)
        if prop.type == "ENUM" and prop.is_enum_flag:
            return [item.identifier for item in prop.enum_items_static if dice.random() < 0.5]
        if prop.type == "ENUM":
            return dice.choice([item.identifier for item in prop.enum_items_static] or ["GeometryNodeTree"])
        if prop.type == "COLLECTION":
            return []
        if prop.is_array and prop.array_dimensions[1]:
            return [[dice.uniform(0.5, 2) * (row == column) for column in range(4)] for row in range(4)]
        return (
            [self.scalar(prop) for _ in range(prop.array_length or 2)] if prop.is_array else self.scalar(prop)
        )

    def scalar(self, prop):
        if prop.type == "BOOLEAN":
            return self.dice.random() < 0.5
        number = self.dice.uniform(max(prop.soft_min, -3), max(min(prop.soft_max, 3), prop.soft_min))
        number = self.pick(prop.hard_min, prop.hard_max) if self.dice.random() < 0.04 else number
        return round(number) if prop.type == "INT" else number

    def pointer(self, kind, at):
        items = self.live(at) if at else None
        if kind is bpy.types.NodeSocket and items is not None:
            pool = [socket for node in items.id_data.nodes for socket in (*node.inputs[:3], *node.outputs)]
        elif issubclass(kind, bpy.types.ID):
            pool = [block for name in sorted(policy.DATA) for block in getattr(bpy.data, name)]
        elif kind is bpy.types.ShapeKey and getattr(getattr(items, "data", None), "shape_keys", None):
            pool = items.data.shape_keys.key_blocks
        elif kind is bpy.types.Bone and isinstance(items, bpy.types.BoneCollection):
            pool = items.id_data.bones
        elif isinstance(items, bpy.types.NodeTreeInterface):
            pool = items.items_tree
        elif isinstance(items, bpy.types.bpy_prop_collection) and len(items):
            item = reading.entries(self.access.gate, self.thing(at))
            return {"$handle": self.access._encode(self.dice.choice(item)[1])["handle"]} if item else None
        else:
            pool = []
        chosen = self.handle_of(kind, pool)
        if isinstance(chosen, dict):
            return chosen
        encoded = self.access._encode(reading.exported(self.access.gate, chosen, None))
        return encoded and {"$handle": encoded["handle"]}

    def arguments(self, at, value, name):
        handle = self.thing(at)
        method = methods.find(handle, value, name)
        if method in (None, methods.LOOKUP):
            return []
        if method.run:
            parameters = list(inspect.signature(method.run).parameters.values())[2:]
            return [self.argument(at, value, p.name) for p in parameters if p.kind != p.VAR_KEYWORD]
        if handle.step == "nodes" and name == "new":
            prefix = value.id_data.bl_idname.removesuffix("Tree")
            return [
                self.pick(
                    *[kind for kind in preconditions.node_types() if kind.startswith(prefix)],
                    "ShaderNodeScript",
                )
            ]
        rna = handle.prop.srna if isinstance(value, bpy.types.bpy_prop_collection) else value.bl_rna
        return [
            self.value(p, at) for p in rna.functions[name].parameters if p.is_required and not p.is_output
        ]

    def argument(self, at, value, key):
        if key in ("data_path", "path"):
            known = policy.properties(type(value)) if isinstance(value, bpy.types.bpy_struct) else {}
            return self.pick(
                '["count"]', "scale", *[name for name, prop in known.items() if prop.is_animatable]
            )
        if key in ("new_id", "datablock") or (key == "object" and self.thing(at).step == "meshes"):
            return self.pointer(type(value) if key == "new_id" else bpy.types.Object, at)
        if key == "bone":
            return self.pointer(bpy.types.Bone, at)
        if key in ("item", "object", "child"):
            return self.pointer(getattr(bpy.types, self.thing(at).prop.fixed_type.identifier), at)
        return self.dice.choice(
            {
                "index": [-1, -1, 0],
                "frame": [1, 3, 7],
                "subframe": [0],
                **{name: ["", "Mine"] for name in ("group", "action_group", "group_name")},
                "options": [[], ["INSERTKEY_VISUAL"]],
                "key": ["count", "mine"],
                **{name: [[0, 0, 9], [0, 0, -1]] for name in ("origin", "direction")},
                "vertices": [[[0, 0, 0], [1, 0, 0], [0, 1, 0]]],
                "edges": [[], [[0, 1]], [[0, 7]]],
                "faces": [[[0, 1, 2]], [[0, 1, 2], [2, 1, 0]], [[0, 1, 1]]],
                "attr": ["co", "use_smooth", "vertex_index"],
                "seq": [[0.5] * 24, [True] * 6, [99] * 24],
                "filepath": TEXTS,
            }.get(key, [True, False])
        )


def walk(seed, count, settings, before, trace=False):
    """Walk, evaluate the scene, take it all back, and hold the file against its dump. Gives what was done."""
    walks = []

    def work(edit):
        walks.append(Walk(seed, edit, trace))
        yield from walks[0].run(count)

    bpy.app.driver_namespace["mark_run"] = lambda: RAN.append(seed) or 0
    with Transaction(settings) as transaction:
        try:
            transaction._run(work, None, reads=False)
        except ToolError as error:
            if not re.search(_MAY_END_A_WALK, str(error)):
                raise AssertionError(f"Walk {seed} ended in {error}") from error
        bpy.context.view_layer.update()
        _assert_contained(settings)
        left = transaction.revert()
    story = "\n".join([f"Walk {seed}, whose step {count} was:", *walks[0].log, ""])
    assert not left, f"{story}{left}"
    # Blender miscounts an object that is in a node's socket, until the file is read again.
    before |= {
        key: obj.users for obj in bpy.data.objects if (key := ("objects", obj.name_full, "users")) in before
    }
    assert_unchanged(before, story)
    return walks[0].done


def _assert_contained(settings):
    assert not RAN
    holders = [block for name in policy.DATA for block in getattr(bpy.data, name)]
    for holder in [*holders, *filter(None, (getattr(block, "node_tree", None) for block in holders))]:
        for curve in getattr(getattr(holder, "animation_data", None), "drivers", ()):
            driver = curve.driver
            assert driver.type != "SCRIPTED" or driver.is_simple_expression or not driver.expression
    factory = bpy.types.RenderSettings.bl_rna.properties["filepath"].default
    named = [scene.render.filepath for scene in bpy.data.scenes] + [
        image.filepath for image in bpy.data.images
    ]
    for path in set(named) - {"", "//", "/tmp/", factory}:
        assert Path(path).resolve().is_relative_to(settings.allowed_folders[0].resolve()), path
