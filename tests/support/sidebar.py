"""The add-on in the bpy module, which has no window: tests turn its timer, and record what it draws."""

import time
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import addon_utils
import bpy

from support.wires import call, spawn

__all__ = ["NAME", "Sidebar", "destroy", "lua", "names", "spawn", "users_cube"]

NAME = "bl_ext.user_default.coreai"
ROOT = Path(__file__).resolve().parents[2]


def destroy(name):
    return call("world_command", action="destroy", targetName=name)


def lua(code):
    return call("execute_lua", code=code)


def names():
    return sorted(bpy.context.scene.objects.keys())


def users_cube(name="Mine"):
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.name = name
    bpy.ops.ed.undo_push(message="Add Cube")


def _fail(error):
    raise error


class Sidebar:
    def __enter__(self):
        link = Path(bpy.utils.user_resource("EXTENSIONS", path="user_default", create=True), "coreai")
        if not link.exists():
            link.symlink_to(ROOT, target_is_directory=True)
        self.enable()
        bpy.ops.ed.undo_push(message="Start")
        return self

    def __exit__(self, *_):
        if NAME in bpy.context.preferences.addons:
            self.disable()

    def enable(self):
        self.coreai = addon_utils.enable(NAME, default_set=True, handle_error=_fail)

    def disable(self):
        addon_utils.disable(NAME, default_set=True, handle_error=_fail)

    def module(self, name):
        return import_module(f"{NAME}.{name}")

    @property
    def preferences(self):
        return bpy.context.preferences.addons[NAME].preferences

    @property
    def fields(self):
        return bpy.context.window_manager.coreai

    @property
    def session(self):
        return self.module("operators.runtime").session()

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "It never came true."
            time.sleep(min(self.module("operators.clock").tick() or 0, 0.001))

    def finish(self):
        self.until(lambda: self.session.work is None)

    def send(self, prompt="Go"):
        self.fields.prompt = prompt
        bpy.ops.coreai.send()

    def ask(self, prompt="Go"):
        self.send(prompt)
        self.finish()

    def until_asked(self):
        self.until(lambda: not self.session.work or self.session.work.approvals.question)
        assert self.session.work, "Nothing was asked."

    def answer(self, label):
        """Press a button of the next question, and give the question."""
        self.until_asked()
        text = self.session.work.approvals.question.text
        self.draw().press(label)
        self.finish()
        return text

    @property
    def cards(self):
        chat = self.session.chat(self.fields.role)
        chat.wait()
        return chat.cards

    def turn_menu(self, index):
        return self.draw("COREAI_MT_turn", coreai_card=str(self.cards[index].number))

    def until_making(self):
        """Until a script has made some of its objects."""
        self.until(lambda: len(bpy.data.objects) > 20)

    def draw(self, name="COREAI_PT_chat", **context):
        """What a panel or a menu shows once its loading and its connection test are over."""
        connection, drawing = self.module("operators.connection"), None
        for _ in range(2):
            if drawing:
                self.until(lambda: self.session.chat(self.fields.role).loaded and not connection.testing())
            assert self.session
            drawing = Drawing()
            cls = getattr(bpy.types, name, None) or type(self.preferences)
            owner = SimpleNamespace(layout=_Layout(drawing), lister=getattr(cls, "lister", ""))
            owner.fill = lambda *given: cls.fill(owner, *given)  # noqa: B023
            cls.draw(owner, SimpleNamespace(**context) if context else bpy.context)
        return drawing


@dataclass
class Drawing:
    lines: list = field(default_factory=list)
    buttons: list = field(default_factory=list)
    properties: list = field(default_factory=list)
    pictures: list = field(default_factory=list)
    text_boxes: list = field(default_factory=list)
    # Greyed or red, either of which is hard to read in the light theme.
    faint: list = field(default_factory=list)
    is_faint: bool = False
    menus: list = field(default_factory=list)
    icons: list = field(default_factory=list)

    @property
    def text(self):
        return " ".join(line.strip() for line in self.lines)

    def press(self, wanted, nth=0, **changes):
        """Run the button whose text or operator is `wanted`."""
        found = [button for button in self.buttons if wanted in (button.text, button.operator)]
        assert found, f"There is no {wanted} among {self.buttons}"
        family, name = found[nth].operator.split(".")
        getattr(getattr(bpy.ops, family), name)(**vars(found[nth].values) | changes)

    def offers(self, wanted):
        return any(wanted in (button.text, button.operator) for button in self.buttons)


class _Layout:
    """Records, and refuses whatever this Blender's own UILayout would."""

    def __init__(self, drawing):
        vars(self)["drawing"] = drawing

    def __setattr__(self, name, value):
        assert name in bpy.types.UILayout.bl_rna.properties
        if name in ("active", "alert"):
            self.drawing.is_faint = value == (name == "alert")

    def __getattr__(self, function):
        parameters = bpy.types.UILayout.bl_rna.functions[function].parameters

        def record(*arguments, **options):
            assert set(options) <= set(parameters.keys())
            assert "icon" not in options or options["icon"] in parameters["icon"].enum_items
            return self._record(function, arguments, options)

        return record

    def _record(self, function, arguments, options):
        drawing, text = self.drawing, options.get("text", "").replace("\N{NO-BREAK SPACE}", " ")
        if text:
            (drawing.menus if function == "menu" else drawing.lines).append(text)
        if function == "label" and drawing.is_faint:
            drawing.faint.append(text)
        if "icon" in options:
            drawing.icons.append(options["icon"])
        if function == "operator":
            family, name = arguments[0].split(".")
            getattr(getattr(bpy.ops, family), name).get_rna_type()
            drawing.buttons.append(
                SimpleNamespace(operator=arguments[0], text=text, values=SimpleNamespace())
            )
            return drawing.buttons[-1].values
        if function == "prop":
            assert arguments[1] in arguments[0].bl_rna.properties
            drawing.properties.append(arguments[1])
        elif function == "textbox":
            # Given no text, Blender draws the property's name above the box.
            label = options.get("text", arguments[0].bl_rna.properties[arguments[1]].name)
            drawing.text_boxes.append((arguments[1], label))
        elif function == "template_icon":
            drawing.pictures.append(options["icon_value"])
        return (self, self) if function == "panel" else self
