"""`make screenshot`: the README's picture, of real jobs. It takes some minutes."""

import io
import re
import tempfile

from rich.console import Console
from rich.segment import Segment, Segments
from rich.terminal_theme import MONOKAI

from tests.support.deck import ROOT, Deck
from tests.support.pilot import drive

SIZE = (160, 40)


async def capture(user):
    await user.see("estimated")
    await user.see("round of")
    await user.see("(timing)")
    console = Console(width=SIZE[0], record=True, file=io.StringIO())
    for strip in user.app.screen._compositor.render_strips():
        console.print(Segments([*strip, Segment.line()]), end="")
    # Without Rich's web font, the picture loads nothing from elsewhere.
    picture = re.sub(r"@font-face \{.*?\}", "", console.export_svg(title="tunedeck", theme=MONOKAI), flags=re.DOTALL)
    # Some viewers would otherwise drop the spaces that line the columns up.
    picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
    (ROOT / "docs" / "screenshot.svg").write_text(picture.replace("Fira Code", "DejaVu Sans Mono"))


def main():
    with tempfile.TemporaryDirectory() as folder, Deck(folder) as deck:
        examples = ROOT / "examples"
        shown = deck.submit(examples / "resnet18-autotvm.toml", trials=2000, priority=8)
        deck.submit(examples / "minilm-metaschedule.toml", trials=2000, priority=2)
        deck.submit(examples / "resnet18-ansor.toml", paused=True)
        deck.when(shown, lambda job: job.trials >= 100, 1800)
        deck.client.build(shown, wait=True)
        deck.when(shown, lambda job: job.trials >= 300, 600)
        drive(deck, capture, SIZE)


if __name__ == "__main__":
    main()
