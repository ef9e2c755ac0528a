"""The default schedules of kernels that are no task."""

import onnx
from onnx import parser

from tests.support import front_door

TILED = """
<ir_version: 10, opset_import: ["" : 21]>
tiled (float[2,3,4,5] x, float[6,4,2] y) => (float[14,18,16,10] a, float[42,20,10] b)
<int64[4] of_x = {7,6,4,2}, int64[3] of_y = {7,5,5}> {
    a = Tile(x, of_x)
    b = Tile(y, of_y)
}
"""


def test_tiles_that_llvm_gets_wrong_for_avx_512_are_right(tmp_path):
    onnx.save(parser.parse_model(TILED), path := tmp_path / "model.onnx")
    front_door.take_in(path, tmp_path / "job", "metaschedule")
    (built,) = front_door.built("metaschedule", [tmp_path / "job"])
    assert built["fault"] is None
