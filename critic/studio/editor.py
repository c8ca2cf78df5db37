"""A guideline that is open in one window. Each change is saved at once, and never over a text that was not seen.

The window has only the designer's own words. The front matter is shown only while it cannot be read.
"""

from collections.abc import Callable
from uuid import uuid4

from critic.errors import InputError
from critic.guideline import editing
from critic.guideline.front_matter import read_front_matter
from critic.jobs.brands.colors import with_typed_colors
from critic.records import fingerprint
from critic.workspace import Workspace
from critic.workspace.versions import TYPED


class Editor:
    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace, self.name = workspace, name
        self.unsaved: str | None = None  # What was typed over a text that had changed meanwhile.
        self.given = "", ""  # The text that the window was last given, and its token. Typing changes neither.
        self._window: str | None = None  # What the window holds now.
        self._show(self.stored())

    @property
    def is_starter(self) -> bool:
        return not self.workspace.catalog.own("guideline", self.name).is_file()

    @property
    def hidden_lines(self) -> int:
        return self._known.count("\n") - self.visible(self._known).count("\n")

    def stored(self) -> str:
        return self.workspace.guideline_text(self.name)

    def visible(self, text: str) -> str:
        return editing.body_of(text) if _is_sound(text) else text

    def sync(self) -> None:
        """Take up a change to the file."""
        if self.unsaved is None and (text := self.stored()) != self._known:
            self._keep(self._known, text)
            self._show(text)

    def type(self, text: str, token: str) -> None:
        """`token` tells which text the window was typing over."""
        stale = token != self.given[1]
        # A window also reports a text that it was merely given, and may still show the guideline that was open before.
        echo = (text == self._window and self.unsaved is None) or (stale and token.endswith(fingerprint(text)))
        if echo or not token.startswith(f"{self.name}/"):
            return
        if stale or self.unsaved is not None or self.visible(self.stored()) != self.visible(self._known):
            self.unsaved = text
        else:
            self._write(self._whole(text), TYPED, window=text)

    def resolve(self, *, mine: bool) -> None:
        """Settle a clash. The text that loses is kept as a version."""
        if (typed := self.unsaved) is None:
            return
        self._keep(self._known)
        self.unsaved = self._window = None
        if mine:
            self._write(self._whole(typed), "Typed here, and kept")
        else:
            self.workspace.keep_version(self.name, self._whole(typed), "Typed here, and set aside")
            self._keep(self.stored())
            self._show(self.stored())

    def change(self, edit: Callable[[str], str], cause: str) -> None:
        """Apply an edit to the text as it is on disk, so that it adds to whatever was changed there."""
        if self.unsaved is not None:
            raise InputError("First choose which of the two texts to keep.")
        self.sync()
        if (text := edit(self._known)) != self._known:
            self._write(text, cause)

    def restore(self, number: int) -> None:
        if (text := self.workspace.versions(self.name).text(number)) is None:
            raise InputError(f"There is no version {number} of {self.name}.")
        self.change(lambda _: text, f"Back to version {number}")

    def _whole(self, typed: str) -> str:
        """What was typed, under the front matter that is hidden."""
        if not _is_sound(stored := self.stored()):
            return typed
        front = stored.removesuffix(editing.body_of(stored))
        if not (front and _is_sound(typed)):
            return front + typed
        return with_typed_colors(stored, editing.with_body(stored, typed))

    def _write(self, text: str, cause: str, window: str | None = None) -> None:
        self.workspace.save_guideline(self.name, text, cause)
        self._window = self._window if window is None else window
        self._show(self.stored())

    def _keep(self, *texts: str) -> None:
        for text in texts:
            self.workspace.keep_version(self.name, text)

    def _show(self, text: str) -> None:
        """The window is sent a text only if it holds another, so a change to the settings disturbs no typing."""
        self._known = text
        if (visible := self.visible(text)) != self._window:
            self._window, self.given = visible, (visible, f"{self.name}/{uuid4().hex}/{fingerprint(visible)}")


def _is_sound(text: str) -> bool:
    try:
        read_front_matter(text)
    except InputError:
        return False
    return True
