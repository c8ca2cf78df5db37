"""A guideline that is open in one window. Each change is saved at once, and never over a text that was not seen."""

from collections.abc import Callable
from uuid import uuid4

from critic.errors import InputError
from critic.records import fingerprint
from critic.workspace import Workspace
from critic.workspace.versions import TYPED


class Editor:
    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace, self.name = workspace, name
        self.unsaved: str | None = None  # What was typed over a text that had changed meanwhile.
        self._show(self.stored())

    @property
    def is_starter(self) -> bool:
        return not self.workspace.catalog.own("guideline", self.name).is_file()

    def stored(self) -> str:
        return self.workspace.guideline_text(self.name)

    def sync(self) -> None:
        """Take up a change to the file."""
        if self.unsaved is None and (text := self.stored()) != self._known:
            self._keep(self._known, text)
            self._show(text)

    def type(self, text: str, token: str) -> None:
        """`token` tells which text the window was typing over."""
        stale = token != self.given[1]
        # A window also reports a text that it was merely given, and may still show the guideline that was open before.
        echo = (text == self._known and self.unsaved is None) or (stale and token.endswith(fingerprint(text)))
        if echo or not token.startswith(f"{self.name}/"):
            return
        if stale or self.unsaved is not None or self.stored() != self._known:
            self.unsaved = text
        else:
            self._write(text, TYPED)

    def resolve(self, *, mine: bool) -> None:
        """Settle a clash. The text that loses is kept as a version."""
        if (typed := self.unsaved) is None:
            return
        theirs, self.unsaved = self.stored(), None
        self._keep(self._known)
        if mine:
            self._write(typed, "Typed here, and kept")
        else:
            self.workspace.keep_version(self.name, typed, "Typed here, and set aside")
            self._keep(theirs)
        self._show(self.stored())

    def change(self, edit: Callable[[str], str], cause: str) -> None:
        """Apply an edit to the text as it is on disk, so that it adds to whatever was changed there."""
        if self.unsaved is not None:
            raise InputError("First choose which of the two texts to keep.")
        self.sync()
        self._write(edit(self._known), cause)
        self._show(self._known)

    def restore(self, number: int) -> None:
        if (text := self.workspace.versions(self.name).text(number)) is None:
            raise InputError(f"There is no version {number} of {self.name}.")
        self.change(lambda _: text, f"Back to version {number}")

    def _write(self, text: str, cause: str) -> None:
        self.workspace.save_guideline(self.name, text, cause)
        self._known = self.stored()

    def _keep(self, *texts: str) -> None:
        for text in texts:
            self.workspace.keep_version(self.name, text)

    def _show(self, text: str) -> None:
        """`given` is the text that the window was last given, and its token. Typing changes neither."""
        self._known, self.given = text, (text, f"{self.name}/{uuid4().hex}/{fingerprint(text)}")
