"""A tool with one form of call and one handler."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from ..agent.cancel import Cancel
from ..agent.jsondata import JsonObject
from ..agent.tool import Example, Result, Tool
from .arguments import Arguments, parse
from .schema import schema

C = TypeVar("C")


@dataclass(frozen=True)
class SingleTool(Generic[C]):
    name: str
    description: str
    arguments: type[Arguments]
    handler: Callable[[Any, C], Any]
    reads: bool = False
    examples: tuple[Example, ...] = ()

    def bind(self, perform: Callable[[Callable[[C], Any], Cancel, bool], Result]) -> Tool:
        """The tool, whose validated calls `perform` carries out with a context."""

        def run(given: JsonObject, cancel: Cancel) -> Result:
            return perform(partial(self.handler, parse(self.arguments, given)), cancel, self.reads)

        return Tool(self.name, self.description, schema(self.arguments), run, examples=self.examples)
