"""From a request, the settings and what is known of a server to the body that is sent."""

from dataclasses import dataclass, replace

from ..agent.jsondata import JsonObject
from ..agent.messages import BOUND_TO
from ..agent.model import Form, Request
from ..agent.settings import Settings
from . import anthropic, chat, ollama, prompted, responses
from .catalog import ModelFacts
from .history import fit, prefix_digest
from .presets import ProviderPreset, WireName
from .quirks import Quirk
from .recovery import Adjustments
from .wire import Options, Wire

WIRES: dict[WireName, Wire] = {
    "chat": chat.WIRE,
    "responses": responses.WIRE,
    "anthropic": anthropic.WIRE,
    "ollama": ollama.WIRE,
}


@dataclass(frozen=True)
class RequestWriter:
    preset: ProviderPreset
    facts: ModelFacts
    settings: Settings
    # Names the server and model, whose own signed reasoning is the only kind that is sent back.
    origin: str

    def body(self, request: Request, adjustments: Adjustments) -> JsonObject:
        options = self._options(request, adjustments)
        if request.form:
            options = self._with_form(options, request.form)
        elif Quirk.NO_TOOLS in options.quirks and prompted.applies(request):
            if Quirk.NO_SCHEMA not in options.quirks:
                options = replace(options, schema=prompted.schema(request.tools))
            request = prompted.rewrite(request)
        return WIRES[self.preset.wire].write(self._fitted(request, adjustments), options)

    def binding(self, request: Request, adjustments: Adjustments) -> JsonObject:
        """What to keep with the reply's signed reasoning, to tell later if all before it is unchanged."""
        may_bind = self.preset.wire == "anthropic" or self._is_claude
        return {BOUND_TO: prefix_digest(self._fitted(request, adjustments))} if may_bind else {}

    @property
    def _is_claude(self) -> bool:
        return self.facts.name.lstrip("~").startswith(("anthropic/", "claude-"))

    def _fitted(self, request: Request, adjustments: Adjustments) -> Request:
        return fit(request, self.origin, adjustments.quirks, adjustments.refused)

    def _options(self, request: Request, adjustments: Adjustments) -> Options:
        quirks, settings = adjustments.quirks, self.settings
        unstreamed = Quirk.NO_STREAM in quirks or (Quirk.NO_STREAM_WITH_TOOLS in quirks and request.tools)
        most, chosen = adjustments.output_limit or self.facts.max_output, settings.max_output_tokens
        routed = self.preset.name == "openrouter" and self.facts.name == "openrouter/auto"
        return Options(
            self.facts.name,
            settings.stream and not unstreamed,
            quirks,
            min(chosen, most or chosen) if chosen else None,
            settings.context_window or self.facts.window,
            model_max_output=most,
            effort=None if Quirk.NO_EFFORT in quirks else settings.reasoning_effort,
            thinking_types=self.facts.thinking_types,
            provider=self.facts.owner if self.facts.owner in ("llamacpp", "vllm") else self.preset.name,
            mark_cache=(self._is_claude or routed) and Quirk.NO_CACHE_CONTROL not in quirks,
        )

    def _with_form(self, options: Options, form: Form) -> Options:
        schema = None if Quirk.NO_SCHEMA in options.quirks else form.schema
        if self.preset.wire not in ("chat", "ollama") or Quirk.NO_DIRECT_REPLY in options.quirks:
            return replace(options, schema=schema)
        limit = options.max_output_tokens or form.max_tokens
        return replace(options, schema=schema, direct=True, max_output_tokens=limit, effort=None)
