"""Programs that serve models on the designer's own machine."""

from critic.backend import Backend
from critic.remote.prices import JUDGE
from critic.remote.server import Server

ADDRESSES = {"Ollama": "http://localhost:11434/v1", "LM Studio": "http://localhost:1234/v1"}


def chat_models(backend: Backend) -> list[str]:
    """What a server offers, less its embedding models. The list does not say which of them read images."""
    return [model for model in Server(backend, JUDGE).models() if "embed" not in model.lower()]
