"""The `manual` generator: the designer takes each prompt to another tool, and brings its picture back."""

from collections.abc import Iterator

from critic.generators.protocol import Abilities, Draft, DrawRequest
from critic.guideline.measures import Size
from critic.images import Picture
from critic.records import Record
from critic.watch import Watch

PROMPT_LIMIT = 1000  # Characters, which the usual prompt boxes all take.


class NextPrompt(Record):
    prompt: str
    negative: str = ""  # For the tool's own field for what to leave out.
    size: Size | None = None


class PictureWanted(Exception):
    """The run waits for the designer."""

    def __init__(self, request: DrawRequest) -> None:
        self.next = NextPrompt(prompt=request.prompt, negative=request.negative, size=request.size)


class ManualGenerator:
    name = "manual"
    model = "another tool"
    abilities = Abilities(negative_prompt=True, regrade=False)

    def __init__(self, picture: Picture | None = None) -> None:
        self.picture = picture  # One that has come back, and is the next attempt.

    def fits(self, prompt: str) -> bool:
        return len(prompt) <= PROMPT_LIMIT

    def worst_cost(self, request: DrawRequest) -> float:
        return 0.0

    def prepare(self, watch: Watch) -> None:
        pass

    def draw(self, request: DrawRequest, watch: Watch) -> Iterator[Draft]:
        picture, self.picture = self.picture, None
        if picture is None:
            raise PictureWanted(request)
        return iter([Draft(request.seeds[0], picture.image)])
