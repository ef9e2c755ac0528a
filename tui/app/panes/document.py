"""A pane of wrapped text that scrolls."""

from collections.abc import Sequence

from rich.text import Text

from ... import text
from ...model.view_state import ViewState
from .base import Pane

MAX_CHARS = 8000


def paragraphs(words: str, style: str = "", indent: int = 0) -> list[Text]:
    """Someone else's text, made safe to show."""
    return [Text(" " * indent + line, style) for line in text.plain(words[:MAX_CHARS].expandtabs(4)).split("\n")]


class Document(Pane):
    def __init__(self, view_state: ViewState) -> None:
        super().__init__(view_state)
        self._top, self._more = 0, False
        self._heading = ""
        self._content: tuple[Sequence[Text], int] = ([], 0)
        self._wrapped: list[Text] = []
        self._taken = 0  # paragraphs; they are wrapped only as far as someone scrolls

    def heading(self) -> str:
        """It scrolls back to the top when this changes."""
        raise NotImplementedError

    def content(self) -> Sequence[Text]:
        raise NotImplementedError

    def title(self) -> str:
        return self._heading + (" ▲" if self._top else "") + (" ▼" if self._more else "")

    def copied(self) -> str | None:
        return "\n".join(paragraph.plain for paragraph in self.content())

    def move(self, lines: int) -> None:
        self._top = max(0, self._top + lines)

    def draw(self, width: int, height: int) -> list[Text]:
        content = self.content()
        if (heading := self.heading()) != self._heading:
            self._heading, self._top = heading, 0
        if (content, width) != self._content:
            self._content, self._wrapped, self._taken = (content, width), [], 0
        while len(self._wrapped) <= self._top + height and self._taken < len(content):
            self._wrapped += self._wrap(content[self._taken], width - 1)
            self._taken += 1
        self._top = max(0, min(self._top, len(self._wrapped) - height))
        self._more = len(self._wrapped) > self._top + height
        return self._wrapped[self._top : self._top + height]

    def _wrap(self, paragraph: Text, width: int) -> list[Text]:
        if paragraph.cell_len <= width:
            return [Text.assemble(" ", paragraph)]
        indent = len(paragraph.plain) - len(paragraph.plain.lstrip())
        body = Text.assemble(paragraph)[indent:]
        indent = min(indent, width // 2)
        return [Text.assemble(" " * (1 + indent), line) for line in body.wrap(self.app.console, width - indent)]
