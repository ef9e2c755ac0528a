import pytest
import torch

from tuned.intake import fingerprints, torch_exports, torch_retrained
from tuned.wire import ways


class Net(torch.nn.Module):
    def __init__(self, seed, factor=0.5, offset=1.0, is_tied=False):
        super().__init__()
        torch.manual_seed(seed)
        self.first, self.second = torch.nn.Linear(8, 8), torch.nn.Linear(8, 8)
        self.second.weight = self.first.weight if is_tied else self.second.weight
        self.gain = torch.nn.Parameter(torch.rand(()))
        self.register_buffer("mean", torch.rand(8))
        self.factor, self.offset = factor, torch.full((8,), offset)

    def forward(self, x):
        return self.second(self.first(x - self.mean) * self.factor + self.offset) * self.gain


def _program(*arguments, **options):
    program = torch_exports.program_of(Net(*arguments, **options).eval(), [torch.ones(2, 8)])
    return program, torch_retrained.digest_of(program, ["x"])


def _converted(folder, program, digest):
    folder.mkdir()
    torch_exports.save_onnx(program, ["x"], folder / "model.onnx")
    (folder / ways.PROGRAM_DIGEST).write_text(digest)
    return folder


@pytest.mark.parametrize("is_tied", [False, pytest.param(True, marks=pytest.mark.full)])
def test_new_weights_in_the_jobs_form_are_what_converting_gives(tmp_path, is_tied):
    job = _converted(tmp_path / "job", *_program(0, is_tied=is_tied))
    assert torch_retrained.reuse_onnx(*_program(1, is_tied=is_tied), job, tmp_path / "model.onnx")
    converted = _converted(tmp_path / "converted", *_program(1, is_tied=is_tied))
    assert fingerprints.of_folder(tmp_path) == fingerprints.of_folder(converted) != fingerprints.of_folder(job)


def test_a_number_a_plain_tensor_or_a_tie_makes_another_program():
    changes = [{}, {"factor": 0.5000001}, {"offset": 1.0001}, {"is_tied": True}]
    assert len({_program(0, **each)[1] for each in changes}) == len(changes)
