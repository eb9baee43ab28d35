"""The inside of a worker process: takes jobs on standard input, and does each in a clean scene."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import TextIO

from ...agent.cancel import Cancel
from ...agent.errors import CoreAIError, ToolError
from ...agent.events import Call, CallFinished, Done, Notice, Reply
from ...agent.messages import ToolCall
from ...agent.roles import find_role
from ...agent.settings import Settings
from ...api.turns import run_turn
from ...lua import sandbox
from ...processes.child import Channel
from ...scene.io import blend_file
from ...scene.single_tools.camera_snapshot import picture
from ...store.files import write_atomically
from ...store.memory import Memory
from ...store.settings import resolve
from ..command_file import Command, parse_commands, run_commands
from ..output import printable
from .orders import Asset, Assignment, CallRecord, JobResult, Order, Progress

Send = Callable[[Progress], None]


def serve(stdout: TextIO) -> int:
    channel = Channel(stdout)

    def send(progress: Progress) -> None:
        channel.send(progress.model_dump())

    send(Progress())
    for message in channel:
        send(Progress(outcome=_work(Assignment.model_validate(message), send)))
    return 0


def _work(assignment: Assignment, send: Send) -> JobResult:
    order, reply = assignment.order, Reply(ok=False, text="")
    try:
        settings = resolve(order.settings, order.role)
        if assignment.blend:
            blend_file.open_blend(assignment.blend)
        else:
            blend_file.start_empty()
        found = {"object": _import(order.asset, settings, send)} if order.asset else {}
        with sandbox.job_values(order.values | found):
            reply = _build(order, settings, send)
        if reply.ok:
            blend_file.save_blend(assignment.draft)
    except CoreAIError as error:
        reply = replace(reply, ok=False, error=str(error))
    if reply.ok and order.picture:
        try:
            write_atomically(assignment.draft.with_suffix(".jpg"), picture(settings))
        except CoreAIError as error:
            send(Progress(notice=f"There is no picture. {error}"))
    return JobResult(ok=reply.ok, text=reply.text, usage=reply.usage, error=reply.error)


def _import(asset: Asset, settings: Settings, send: Send) -> str:
    """Gives the name of the model's root. Only this call may read the asset's folder."""
    call = ToolCall("world_command", {"action": "import", "file": str(asset.path)}, id="")
    reading = settings.model_copy(update={"allowed_folders": (asset.folder, *settings.allowed_folders)})
    reply = run_commands(
        [Command(call, asset.path.name)], reading, Cancel(), show=lambda _, done: send(_progress(done))
    ).reply
    if not reply.ok:
        raise ToolError(reply.error)
    return str(reply.calls[0].result["name"])


def _build(order: Order, settings: Settings, send: Send) -> Reply:
    # A memory of its own, unless one is named, so that no job depends on which ran before it.
    memory = Memory(order.project or f"batch-{secrets.token_hex(8)}", order.role)
    try:
        if order.prompt:
            return _ask(order, order.prompt, settings, memory.project, send)
        commands = parse_commands(order.script, order.script_name)
        return run_commands(
            commands, settings, Cancel(), project=memory.project, show=lambda _, call: send(_progress(call))
        ).reply
    finally:
        if not order.project and memory.read():
            memory.clear()


def _ask(order: Order, prompt: str, settings: Settings, project: str, send: Send) -> Reply:
    for event in run_turn(find_role(order.role), prompt, settings, project=project):
        match event:
            case CallFinished(call):
                send(_progress(call))
            case Notice(text):
                send(Progress(notice=text))
            case Done():
                reply = event.reply
    return reply


def _progress(call: Call) -> Progress:
    result = printable(call)
    return Progress(call=CallRecord(name=call.name, arguments=call.arguments, ok=call.ok, result=result))
