"""What a submit finds out for the loader, without a daemon."""

from tests.support.front_door import operators
from tuned.intake.main import Intake
from tuned.wire.intake import DescribeServing, Load
from tuned.wire.shapes import folder_of


def serving(model, folder, *shapes, **changes):
    intake, shapes = Intake(), shapes or [{}]
    order = {
        "function": None,
        "inputs": {},
        "outputs": [],
        "data": None,
        "setup": None,
        "threads": 1,
        "engine": "ansor",
    }
    order |= {"operators": operators("ansor"), "imports_torch": False, "in_runtime": False, "normalizes": True}
    for number, dims in enumerate(shapes):
        (own := folder_of(folder / "job", number)).mkdir(parents=True)
        intake.load(Load(path=model, folder=own, dims=dims, is_one_of_several=len(shapes) > 1, **order | changes))
    return intake.describe_serving(DescribeServing(folder / "job", [1 / len(shapes)] * len(shapes), None))


def ways(found):
    return {name: (dim["pads"], dim["splits"]) for name, dim in found["dims"].items()}
