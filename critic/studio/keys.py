"""API keys. Each goes only to the server that it was entered for, and is held in memory unless the designer asks."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from critic.backend import Backend
from critic.errors import CriticError, InputError
from critic.files import read_text, write_whole

SERVICE = "Style Critic"


class Keys:
    def __init__(self, folder: Path) -> None:
        """The workspace lists the servers whose keys are in the keychain, which is not touched for any other."""
        self._list = folder / "keychain.json"
        self._keys: dict[str, SecretStr] = {}
        self._remembered: set[str] = set()
        with suppress(InputError, ValueError, TypeError):
            self._remembered = set(map(str, json.loads(read_text(self._list))))
        for server in self._remembered:
            with suppress(CriticError), _keychain() as keychain:
                if key := keychain.get_password(SERVICE, server):
                    self._keys[server] = SecretStr(key)

    def __contains__(self, backend: Backend) -> bool:
        return backend.name == "openai" and _server(backend) in self._keys

    def enter(self, backend: Backend, key: str) -> None:
        if backend.name == "openai" and key.strip():
            self._keys[_server(backend)] = SecretStr(key)
            if self.remembers(backend):
                self.remember(backend, wanted=True)

    def unlock(self, backend: Backend) -> Backend:
        return backend.replace(api_key=self._keys[_server(backend)]) if backend in self else backend

    def remembers(self, backend: Backend) -> bool:
        return _server(backend) in self._remembered

    def remember(self, backend: Backend, *, wanted: bool) -> None:
        """Keep this server's key in the system's keychain, now and whenever it is entered, or take it out."""
        server = _server(backend)
        with _keychain() as keychain:
            kept = keychain.get_password(SERVICE, server)
            if wanted and backend in self:
                keychain.set_password(SERVICE, server, self._keys[server].get_secret_value())
            elif kept and not wanted:
                keychain.delete_password(SERVICE, server)
        self._remembered = self._remembered | {server} if wanted else self._remembered - {server}
        write_whole(self._list, json.dumps(sorted(self._remembered)).encode())


def _server(backend: Backend) -> str:
    return backend.model_dump()["base_url"] or "OpenAI"


@contextmanager
def _keychain() -> Iterator[Any]:
    import keyring

    try:
        yield keyring
    except keyring.errors.KeyringError as error:
        raise CriticError(
            "This computer has no keychain that can be used, so keys last until the studio closes."
        ) from error
