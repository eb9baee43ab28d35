"""The `headers` setting. No error quotes it, as it may hold a key."""

import re
from typing import Annotated

from pydantic import BeforeValidator, SecretStr

from . import jsondata

_NAME = r"[A-Za-z0-9][\w.-]*"
# A semicolon also stands inside values, such as a cookie's, so it ends a header only before another name.
_SEPARATOR = re.compile(rf"[\r\n]+|;\s*(?={_NAME}\s*:(?!//)|$)")
_SET_BY_HTTP = ("content-length", "transfer-encoding", "accept-encoding", "connection")
_FORM = "write each header as `name: value`, in ASCII, with a semicolon between them"


def _parse(given: object) -> dict[str, str]:
    if isinstance(given, str) and given.lstrip().startswith("{"):
        given = jsondata.loads(given)
    if isinstance(given, str):
        lines = [line.partition(":") for line in _SEPARATOR.split(given) if line.strip()]
        given = {name: value for name, _, value in lines}
    if not isinstance(given, dict):
        raise ValueError(_FORM)
    headers = {}
    for name, secret in given.items():
        value = secret.get_secret_value() if isinstance(secret, SecretStr) else secret
        named = isinstance(name, str) and re.fullmatch(_NAME, name.strip(), re.ASCII)
        if not (named and isinstance(value, str) and re.fullmatch(r"[ -~]+", value.strip())):
            raise ValueError(_FORM)
        if name.strip().lower() in _SET_BY_HTTP:
            raise ValueError(f"{name.strip()} is set by the connection itself, so leave it out")
        headers[name.strip()] = value.strip()
    return headers


Headers = Annotated[dict[str, SecretStr], BeforeValidator(_parse)]
