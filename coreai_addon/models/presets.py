"""The providers that need no address typed in."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..agent.errors import UsageError
from .quirks import Quirk

WireName: TypeAlias = Literal["chat", "responses", "anthropic", "ollama"]


@dataclass(frozen=True)
class ProviderPreset:
    name: str
    label: str
    wire: WireName = "chat"
    base_url: str | None = None
    # Set for hosted providers only. Its value goes to `base_url`'s host and to no other.
    key_variable: str | None = None
    # Used when no model is named and the provider still lists it.
    model: str | None = None
    # Known beforehand, which saves the refused request that would reveal them.
    quirks: frozenset[Quirk] = frozenset()
    # A path that refuses a wrong key, where the list of models does not.
    key_check: str | None = None


PRESETS = {
    preset.name: preset
    for preset in (
        ProviderPreset("ollama", "Ollama", "ollama", "http://127.0.0.1:11434"),
        ProviderPreset("lmstudio", "LM Studio", base_url="http://127.0.0.1:1234/v1"),
        ProviderPreset("llamacpp", "llama.cpp", base_url="http://127.0.0.1:8080/v1"),
        ProviderPreset("vllm", "vLLM", base_url="http://127.0.0.1:8000/v1"),
        ProviderPreset(
            "openai",
            "OpenAI",
            "responses",
            "https://api.openai.com/v1",
            "OPENAI_API_KEY",
            "gpt-6.1-terra",
            frozenset({Quirk.MAX_COMPLETION_TOKENS}),
        ),
        ProviderPreset(
            "anthropic",
            "Anthropic",
            "anthropic",
            "https://api.anthropic.com/v1",
            "ANTHROPIC_API_KEY",
            "claude-sonnet-5-6",
        ),
        ProviderPreset(
            "gemini",
            "Gemini",
            base_url="https://generativelanguage.googleapis.com/v1beta/openai",
            key_variable="GEMINI_API_KEY",
            model="models/gemini-flash-latest",
            quirks=frozenset({Quirk.NO_FREE_OBJECTS}),
        ),
        ProviderPreset(
            "openrouter",
            "OpenRouter",
            base_url="https://openrouter.ai/api/v1",
            key_variable="OPENROUTER_API_KEY",
            model="openrouter/auto",
            key_check="key",
        ),
        ProviderPreset(
            "deepseek",
            "DeepSeek",
            base_url="https://api.deepseek.com/v1",
            key_variable="DEEPSEEK_API_KEY",
            model="deepseek-flash",
        ),
        ProviderPreset(
            "mistral",
            "Mistral",
            base_url="https://api.mistral.ai/v1",
            key_variable="MISTRAL_API_KEY",
            model="mistral-medium-latest",
            quirks=frozenset({Quirk.SHORT_IDS, Quirk.STRICT_ROLES, Quirk.NO_STREAM_OPTIONS}),
        ),
        ProviderPreset(
            "groq",
            "Groq",
            base_url="https://api.groq.com/openai/v1",
            key_variable="GROQ_API_KEY",
            model="openai/gpt-oss-120b",
        ),
        ProviderPreset("openai-compatible", "Other OpenAI-compatible server"),
    )
}
COMPATIBLE = PRESETS["openai-compatible"]


def find_preset(name: str) -> ProviderPreset:
    """The preset with this name or label, whatever its case and punctuation."""
    for preset in PRESETS.values():
        if _letters(name) in (_letters(preset.name), _letters(preset.label)):
            return preset
    raise UsageError(f"There is no provider {name!r}. Choose one of: {', '.join(PRESETS)}.")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
