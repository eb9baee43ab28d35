"""Every setting, with its default. The descriptions are the reference in the docs."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr

from .headers import Headers

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


class Endpoint(BaseModel):
    """Which model to talk to. What is left unset is found from the rest, or on this computer."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    provider: str | None = Field(default=None, description="A provider preset.")
    base_url: str | None = Field(default=None, description="The server's address.")
    model: str | None = Field(default=None, description="The model's name on that server.")
    api_key: SecretStr | None = Field(default=None, description="The key for that server.")
    headers: Headers | None = Field(
        default=None, description="Extra HTTP headers for that server, as secret as the key."
    )
    reasoning_effort: Effort | None = Field(
        default=None,
        description="How much to reason: `none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`.",
    )


class Settings(Endpoint):
    role_models: dict[str, Endpoint] = Field(
        default={}, description="Another model for a role, by role name."
    )
    stream: bool = Field(default=True, description="Ask the server to stream its replies.")
    timeout: float = Field(default=300, gt=0, description="Seconds that a server may stay silent.")
    context_window: int | None = Field(
        default=None, ge=1024, description="The model's window in tokens. Unset, the server is asked."
    )
    max_output_tokens: int | None = Field(default=None, gt=0, description="Tokens in one model reply.")
    max_rounds: int = Field(default=25, ge=1, description="Rounds of calls in one turn.")
    auto_check: bool = Field(default=True, description="End a building turn with a check of what it touched.")
    guided: Literal["auto", "on", "off"] = Field(
        default="auto", description="Have the model fill in a short plan, in place of calling tools."
    )

    axes: Literal["blender", "unity"] = Field(default="blender", description="The axes of every number.")
    allow_primitives: bool = Field(
        default=True, description="Let `spawn` make primitives as well as prefabs."
    )
    allow_lua: bool = Field(default=True, description="Let `execute_lua` run scripts.")
    lua_seed: int | None = Field(default=None, description="Makes `math.random` repeatable.")
    allowed_folders: tuple[Path, ...] = Field(default=(), description="Where tools may read and write files.")
    poly_haven: bool = Field(default=False, description="Let tools search Poly Haven, and download from it.")
    poly_haven_url: str = Field(default="https://api.polyhaven.com", description="Its API, or a mirror's.")

    log_tool_calls: bool = Field(default=True, description="Log a `[ToolCall]` line for each call.")
    log_tool_call_arguments: bool = Field(default=False, description="Add the arguments to that line.")
    log_tool_call_results: bool = Field(
        default=False, description="Add the start of the result to that line."
    )

    lua_seconds: float = Field(default=10, gt=0, description="A script's own run time, without its commands.")
    lua_memory_mb: int = Field(default=256, ge=1, description="A script's memory.")
    lua_report_mb: float = Field(default=1, gt=0, description="Text that a script may report.")
    max_objects: int = Field(default=100_000, ge=1, description="Objects made by one call.")
    max_faces: int = Field(default=5_000_000, ge=1, description="Faces that one call has Blender generate.")
    max_file_mb: float = Field(default=64, gt=0, description="The size of a command file.")
    max_reply_mb: float = Field(default=16, gt=0, description="The size of one model reply.")
    max_download_mb: float = Field(default=256, gt=0, description="The size of one asset from Poly Haven.")
    max_snapshot_side: int = Field(default=4096, ge=16, description="A snapshot's longer side in pixels.")
    max_result_chars: int = Field(
        default=8000, ge=500, description="The part of a result that the model sees."
    )
