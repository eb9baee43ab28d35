"""Tries the actions' sample calls on the open file, and holds the file against its dump after each trial."""

import json
import math
import re
import wave
from contextlib import suppress
from dataclasses import dataclass

import bpy

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import Cancelled, ToolError
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.actions.toolset import ACTION_TOOLS
from coreai_addon.scene.components.catalog import COMPONENTS
from coreai_addon.scene.transaction import Transaction
from coreai_addon.tools import main_thread
from support.oracle import assert_unchanged

ACTIONS = {(tool.name, name): action for tool in ACTION_TOOLS for name, action in tool.actions.items()}
# Writing a file takes another process, and leaves this one's scene alone.
_QUICK = [key for key, action in ACTIONS.items() if action.lua and not action.writes_file]
# Each Stop would cost a start of the background Blender.
_SOONER = {"cloth": {"live": True, "seconds": 0, "resolution": 4, "wind": [3, 0, 0]}}
# Pairs of the production scene's objects, for a sample's "Chair" and "Table".
_CASTS = [("Sword", "Floor"), ("Rig", "Floor"), ("Barrel", "Door"), ("Lamp", "Floor"), ("Camera", "Crate")]
_CASTS += [("Rope", "Floor"), ("Face", "Track"), ("Sword", "Rig")]
_MODIFIERS = ("bevel", "subdivision", "array", "mirror", "solidify", "displace")


@dataclass(frozen=True)
class Call:
    tool: str
    action: str
    fields: dict

    @classmethod
    def sample(cls, key, chair, table, **changes):
        """The action's sample, on two objects of the open file."""
        names = {"Chair": chair, "Table": table}
        text = json.dumps(ACTIONS[key].sample | _SOONER.get(key[1], {}) | changes)
        return cls(*key, json.loads(re.sub(r'"(Chair|Table)"', lambda m: json.dumps(names[m[1]]), text)))

    @property
    def lua(self):
        """A statement that sets every field by name."""
        return f"{next(iter(ACTIONS[self.tool, self.action].lua))}({_lua(self.fields)})"

    def run(self, transaction, cancel=None):
        """False if it was refused. A fault of the product's own is raised."""
        return _run(transaction, self.tool, {"action": self.action, **self.fields}, cancel)


def _run(transaction, tool, arguments, cancel=None):
    try:
        transaction.tools()[tool].run(arguments, cancel or Cancel())
    except ToolError as error:
        if re.search("Blender could not|deleted meanwhile|taken back, but not", str(error)):
            raise AssertionError(f"{arguments}\n{error}") from error
        return False
    return True


def _lua(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"[{_lua(key)}] = {_lua(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "{" + ", ".join(map(_lua, value)) + "}"
    return json.dumps(value, ensure_ascii=False)


def settings_for(folder, **more):
    """With the files that the samples name."""
    (folder / "crate.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n")
    with wave.open(str(folder / "bell.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))
    return Settings(allowed_folders=[folder], **more)


def random_call(dice, names):
    """A sample on random objects. Components and modifiers come up more often, in each of their kinds."""
    chair, table = dice.choice(names), dice.choice(names)
    roll = dice.random()
    if roll < 0.2:
        fields = {"targetName": chair, "componentType": dice.choice(list(COMPONENTS))}
        return Call("component_command", dice.choice(["add", "add", "remove"]), fields)
    if roll < 0.28:
        fields = {"targetName": chair, "kind": dice.choice(_MODIFIERS), "remove": dice.random() < 0.4}
        return Call("world_command", "modifier", fields)
    if roll < 0.33:
        return Call("world_command", "change", {"targetName": chair, "stringValue": "none"})
    if roll < 0.38:
        return Call("world_command", "destroy", {"targetName": chair})
    return Call.sample(dice.choice(_QUICK), chair, table)


class StopAt(Cancel):
    """Stops a call at one of its yields. At each one before, the user gets their turn, as with a window."""

    tried = 0

    def __init__(self, number=None):
        super().__init__()
        self.number, self.yields = number, -1

    @property
    def stopped(self):
        self.yields += 1
        for on_pause, on_resume in main_thread._pause_listeners:
            on_pause()
            bpy.context.view_layer.update()
            on_resume()
        return self.yields == self.number


def revert_after(calls, settings, before, cancel=None):
    """Gives how many of the calls worked."""
    with Transaction(settings) as transaction:
        worked = sum(call.run(transaction, cancel) for call in calls)
        not_restored = transaction.revert()
    assert not not_restored, f"Reverting {calls}\n{not_restored}"
    assert_unchanged(before, f"Reverting {calls}")
    return worked


def stop_at_each_yield(call, settings, before, most=math.inf):
    """Whether the call works. Past `most` yields, they are tried at even distances."""
    worked = revert_after([call], settings, before, counted := StopAt())
    for number in range(1, counted.yields + 1, int(counted.yields // most) + 1):
        with Transaction(settings) as transaction, suppress(Cancelled):
            call.run(transaction, StopAt(number))
            # Work that waits for another process may need fewer yields this time.
            transaction.revert()
        assert_unchanged(before, f"Stopping {call} at yield {number}")
        StopAt.tried += 1
    return bool(worked)


def stop_sample(key, settings, before, most):
    """On the production scene. The sample is tried on one pair after another, until it has worked."""
    calls = (Call.sample(key, *cast) for cast in _CASTS)
    assert any(stop_at_each_yield(call, settings, before, most) for call in calls), "The sample never worked."


def fail_script(calls, settings, before, dice):
    """The query makes Blender carry out the queued edits, and evaluate them, before the error."""
    lines = [call.lua if dice.random() < 0.15 else f"pcall(function() {call.lua} end)" for call in calls]
    code = "\n".join([*lines, "coreai_world_list_objects()", "coreai_scene_check()", "error('on purpose')"])
    with Transaction(settings) as transaction:
        assert not _run(transaction, "execute_lua", {"code": code})
        assert not transaction.changed
    assert_unchanged(before, f"The failed script\n{code}\n")


def only_read(calls, settings, before):
    with Transaction(settings) as transaction:
        transaction.summary()
        for call in calls:
            call.run(transaction)
        assert not transaction.changed
    assert_unchanged(before, f"Reading with {calls}")


def random_trials(dice, names, settings, before):
    """One failed script, one revert and one round of queries."""
    calls = [random_call(dice, names) for _ in range(dice.randint(2, 8))]
    fail_script(calls, settings, before, dice)
    revert_after(calls, settings, before)
    reads = [key for key in _QUICK if ACTIONS[key].reads]
    only_read(
        [Call.sample(key, *dice.choices(names, k=2)) for key in dice.sample(reads, 3)], settings, before
    )
