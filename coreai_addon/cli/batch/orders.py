"""What passes between a batch and its workers."""

from pathlib import Path

from pydantic import BaseModel, Field

from ...agent.jsondata import Json, JsonObject
from ...agent.messages import Usage


class Asset(BaseModel):
    """A model to import before a job starts. What it refers to may lie anywhere in `folder`."""

    path: Path
    folder: Path


class Order(BaseModel):
    """One job, complete but for the input .blend."""

    role: str
    prompt: str | None = None
    script_name: str = ""
    script: str = Field(default="", repr=False)
    values: JsonObject = {}
    asset: Asset | None = None
    settings: JsonObject = Field(default={}, repr=False)
    project: str | None = None
    picture: bool = True
    timeout: float


class Assignment(BaseModel):
    order: Order
    blend: Path | None
    # The worker writes this .blend, and a .jpg beside it.
    draft: Path


class CallRecord(BaseModel):
    name: str
    arguments: JsonObject
    ok: bool
    result: Json


class JobResult(BaseModel):
    ok: bool = False
    text: str = ""
    calls: list[CallRecord] = []
    usage: Usage = Usage()
    error: str | None = None
    notices: list[str] = []
    seconds: float = 0.0


class Progress(BaseModel):
    """Calls are sent one by one, so that the transcript has them even if the worker then dies."""

    call: CallRecord | None = None
    notice: str | None = None
    outcome: JobResult | None = None
