"""The actions of the scene's tools. Importing this package declares them all."""

import importlib
import pkgutil

from ...tools.help import add_help
from . import api_help
from .list_prefabs import kit_help
from .toolset import ACTION_TOOLS

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f".{_module.name}", __name__)

add_help(ACTION_TOOLS, lambda topic, edit: kit_help(topic, edit) | api_help.look_up(topic))
