"""Reading and writing whole files, with errors that say what to do."""

import json
import os
import secrets
from pathlib import Path

from ..agent.errors import UsageError
from .disk import cannot_write

# Starts the name of a file that is not finished.
DRAFT = ".coreai-draft-"


def read_bytes(path: Path, max_mb: float) -> bytes:
    try:
        with path.open("rb") as file:
            return within_limit(file.read(byte_limit(max_mb) + 1), str(path), max_mb)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def byte_limit(max_mb: float) -> int:
    return int(max_mb * 2**20)


def within_limit(data: bytes, name: str, max_mb: float) -> bytes:
    if len(data) > byte_limit(max_mb):
        raise UsageError(f"{name} is larger than the limit of {max_mb:g} MB. Make it smaller, or split it.")
    return data


def decode(data: bytes, name: str) -> str:
    """Text in any Unicode encoding, with every kind of line end made a line feed."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{name}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, max_mb: float) -> str:
    return decode(read_bytes(path, max_mb), str(path))


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """The file is either as it was or complete, whenever the process dies."""
    draft = path.with_name(f"{DRAFT}{secrets.token_hex(4)}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        draft.replace(path)
    except OSError as error:
        raise UsageError(cannot_write(path, error)) from error
    finally:
        if draft.exists():
            draft.unlink()
