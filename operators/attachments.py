"""Operators that attach a picture or a long text to the next prompt."""

# Blender declares a property with a call where the type would stand.
# mypy: disable-error-code="valid-type"

import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Event

from ..coreai_addon.agent.errors import UsageError
from . import runtime
from .command import SidebarOperator
from .draft import LONGEST

_VIEWPORT_SIDE = 1280
_MOST_PIXELS = 8192 * 8192


class AttachImage(SidebarOperator):
    """Send a picture with the prompt, as a reference"""

    bl_idname = "coreai.attach_image"
    bl_label = "Attach Image"

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default="*.jpg;*.jpeg;*.png;*.webp;*.gif", options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        assert context.window_manager is not None
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def act(self, context: Context) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        _attach_file(path.name, path)


class AttachViewport(SidebarOperator):
    """Send a picture of the 3D view, as it is now, with the prompt"""

    bl_idname = "coreai.attach_viewport"
    bl_label = "Attach the Viewport"

    def act(self, context: Context) -> None:
        from ..coreai_addon.scene.render.viewport import Viewport

        window, area = context.window, context.area
        if bpy.app.background or not (window and area and area.type == "VIEW_3D"):
            raise UsageError("There is no 3D view here. Attach it from a 3D view's sidebar.")
        share = min(_VIEWPORT_SIDE / max(area.width, area.height), 1)
        size = round(area.width * share), round(area.height * share)
        _attach_drawn("Viewport", lambda path: Viewport(window, area).capture(path, *size))


class AttachFileImage(SidebarOperator):
    """Send this image, as it is now, with the prompt"""

    bl_idname = "coreai.attach_file_image"
    bl_label = "Attach an Image of This File"

    name: StringProperty()

    def act(self, context: Context) -> None:
        if (image := bpy.data.images.get(self.name)) is None:
            raise UsageError(f"This file has no image {self.name}. Pick another.")
        _attach_drawn(image.name, lambda path: _save(image, path))


class PasteImage(SidebarOperator):
    """Send the picture that you have copied, or the picture file, with the prompt"""

    bl_idname = "coreai.paste_image"
    bl_label = "Attach the Copied Picture"

    def act(self, context: Context) -> None:
        assert context.window_manager is not None
        if (image := _pasted(context)) is not None:
            try:
                _attach_drawn("Pasted picture", lambda path: _save(image, path))
            finally:
                bpy.data.images.remove(image)
        elif path := _copied_file(context.window_manager.clipboard):
            _attach_file(path.name, path)
        else:
            raise UsageError(
                "The clipboard holds no picture that this Blender can paste. "
                "Copy the picture's file, or use Attach > Picture File."
            )


class AttachText(SidebarOperator):
    """Send a long text with the prompt, with its line breaks"""

    bl_idname = "coreai.attach_text"
    bl_label = "Attach Text"

    name: StringProperty(description="A text block. Left empty, the clipboard", options={"SKIP_SAVE"})

    def act(self, context: Context) -> None:
        from .session import Attachment

        assert context.window_manager is not None
        label = self.name or "Clipboard"
        if self.name and self.name not in bpy.data.texts:
            raise UsageError(f"There is no text block {self.name}. Write one in the Text Editor.")
        text = bpy.data.texts[self.name].as_string() if self.name else context.window_manager.clipboard
        if not text.strip():
            raise UsageError(f"{label} holds no text.")
        if len(text) > LONGEST:
            raise UsageError(f"{label} holds over {LONGEST:,} characters. Attach a part of it.")
        runtime.session().attachments.append(Attachment(f"{label} ({len(text):,} characters)", text))


class Detach(SidebarOperator):
    """Do not send this"""

    bl_idname = "coreai.detach"
    bl_label = "Remove Attachment"

    index: IntProperty(min=0)

    def act(self, context: Context) -> None:
        del runtime.session().attachments[self.index : self.index + 1]


def _attach_file(label: str, path: Path) -> None:
    from ..coreai_addon.api.images import load_image
    from .session import Attachment

    runtime.session().attachments.append(Attachment(label, load_image(path)))


def _attach_drawn(label: str, write: Callable[[Path], object]) -> None:
    with tempfile.TemporaryDirectory(prefix="coreai-picture-") as folder:
        write(path := Path(folder, "picture.jpg"))
        _attach_file(label, path)


def _save(image: Any, path: Path) -> None:
    """As a JPEG, from its pixels, so that unsaved painting shows and the image stays as it is."""
    from ..coreai_addon.api.images import MAX_BYTES, MAX_SIDE
    from ..coreai_addon.scene.render import scaling
    from ..coreai_addon.scene.render.image import save_jpeg

    if image.source == "VIEWER":
        # A render's pixels can be had only through a file, in the scene's own format.
        try:
            image.save_render(str(path))
            path.write_bytes(scaling.as_small_jpeg(path.read_bytes(), MAX_SIDE, MAX_BYTES))
        except (RuntimeError, OSError, UsageError):
            raise UsageError(
                f"{image.name} is empty, or cannot be written as a picture. Render first."
            ) from None
    elif 0 < image.size[0] * image.size[1] <= _MOST_PIXELS:
        step = max(max(image.size) // MAX_SIDE, 1)
        save_jpeg(scaling.on_white(image)[::step, ::step], path)
    else:
        raise UsageError(f"{image.name} has no pixels, or over 8K by 8K. Check its file, or scale it down.")


def _pasted(context: Any) -> Any:
    """A new image of the clipboard's picture, or None. Only an Image Editor can paste one."""
    operators: Any = bpy.ops
    if not (context.area and operators.image.clipboard_paste.poll()):
        return None
    area, before = context.area, set(bpy.data.images)
    kind, area.type = area.type, "IMAGE_EDITOR"
    try:
        with context.temp_override(area=area), suppress(RuntimeError):
            operators.image.clipboard_paste()
    finally:
        area.type = kind
    return next(iter(set(bpy.data.images) - before), None)


def _copied_file(clipboard: str) -> Path | None:
    """A file manager copies a file as its path or its URL."""
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    text = clipboard.strip().strip('"')
    with suppress(OSError, ValueError):
        path = Path(url2pathname(urlsplit(text).path) if text.startswith("file:") else text)
        return path if path.is_absolute() and path.is_file() else None
    return None


CLASSES = (AttachImage, AttachViewport, AttachFileImage, PasteImage, AttachText, Detach)
