"""What a picture's address stands for: a path, or the data itself. Nothing is fetched."""

import base64
import re
from urllib.parse import unquote, unquote_to_bytes

from critic.errors import InputError
from critic.guideline.documents.folder import OUTSIDE


def path_in(source: str) -> str:
    """The path that an address names, without a template's prefix such as {{ site.baseurl }}."""
    if re.match(r"(?i)(?!file:)[a-z][a-z+.-]+:|//", source):
        raise InputError("It is on the web, and nothing is fetched.")
    path = unquote(re.split(r"[?#]", re.sub(r"^(?:\{\{[^{}]*\}\}|@site)", "", source))[0]).replace("\\", "/")
    if re.match(r"(?i)file:|[a-z]:|~|//", path):
        raise InputError(OUTSIDE)
    return path.replace("\0", "")


def data_in(url: str) -> bytes:
    kind, _, body = url.partition(",")
    try:
        return base64.b64decode(unquote_to_bytes(body) + b"==") if kind.endswith("base64") else unquote_to_bytes(body)
    except ValueError as error:
        raise InputError("Its data is damaged.") from error
