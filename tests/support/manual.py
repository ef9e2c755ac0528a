"""Code that the manual shows, for tests to run."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def python(page, title):
    """The block whose first line is that title, as a comment."""
    return re.search(rf"```python\n# {title}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]
