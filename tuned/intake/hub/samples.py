"""Text, pictures and sound to check builds on. They are ordinary enough to give a model its usual values."""

import numpy as np

TEXT = (
    "How long does bread keep? A loaf from the bakery on Mill Street stays fresh for three or four days if it is "
    "wrapped in cloth, and for about 12 weeks in a freezer at -18 degrees. In 1987 the town council counted 41 "
    'bakeries; today there are nine. "People buy less, but they ask more questions," says Anna Okafor, who starts '
    "work at 3:30 every morning. Her brother repairs bicycles in Lisbon and has never baked anything. The river "
    "flooded twice last spring, the trains ran late, and the school's orchestra played Dvořák to a half-empty hall. "
    "To sort a list in Python, call sorted(items, key=len). Was the film any good? No, it was far too long! "
    "Water boils at a lower temperature in the mountains, because the air presses on it less."
)


def picture(height: int, width: int, seed: int) -> np.ndarray:
    """Discs of colour before a sky, with a camera's noise. It is [height, width, 3], of bytes."""
    random = np.random.default_rng(seed)
    rows, columns = np.ogrid[:height, :width]
    top, bottom = random.uniform(0, 255, (2, 3))
    image = np.linspace(top, bottom, height)[:, None].repeat(width, 1)
    for row, column, radius in random.uniform(0, (height, width, min(height, width) / 3), (12, 3)):
        image[(rows - row) ** 2 + (columns - column) ** 2 < radius**2] = random.uniform(0, 255, 3)
    return np.asarray((image + random.normal(0, 6, image.shape)).clip(0, 255), np.uint8)


def voice(seconds: float, rate: int, seed: int) -> np.ndarray:
    """Syllables of a gliding pitch with its overtones, over a room's noise."""
    random = np.random.default_rng(seed)
    time = np.arange(round(seconds * rate)) / rate
    phase = 2 * np.pi * np.cumsum(random.uniform(100, 200) + 30 * np.sin(3 * time)) / rate
    tone = sum(np.sin(n * phase) / n * (1 + np.sin(random.uniform(2, 9) * time)) for n in range(1, 13))
    return np.asarray(0.1 * tone * np.sin(11 * time) ** 2 + random.normal(0, 0.003, time.size), np.float32)
