"""Writes a model with one weight of over 2 GB: python tensorflow_large.py PATH ROWS WIDTH, where PATH may be a .tflite.

Row `i` of its table is `sin(i % 1009 + arange(WIDTH))`. The rows of `ids` are multiplied by `weight.npy` beside PATH.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.lite.tools import flatbuffer_utils

path = Path(sys.argv[1])
rows, width = map(int, sys.argv[2:])
period = np.sin(np.arange(1009)[:, None] + np.arange(width, dtype="float32"), dtype="float32")


def save(folder, table):
    module = tf.Module()
    module.table = tf.Variable(table)
    module.weight = tf.Variable(np.load(path.with_name("weight.npy")))

    @tf.function(input_signature=[tf.TensorSpec((1, 5), "int64", "ids")])
    def serve(ids):
        return {"y": tf.nn.embedding_lookup(module.table, ids) @ module.weight}

    tf.saved_model.save(module, str(folder), signatures=serve)


def save_lite(table):
    """As the converter lays out a large model, which it would take many times the model's size in memory to do."""
    with tempfile.TemporaryDirectory() as folder:
        save(folder, period)
        model = flatbuffer_utils.convert_bytearray_to_object(tf.lite.TFLiteConverter.from_saved_model(folder).convert())
    (tensor,) = (each for each in model.subgraphs[0].tensors if tuple(each.shape) == period.shape)
    tensor.shape = table.shape
    buffer = model.buffers[tensor.buffer]
    buffer.data = None
    buffer.offset = 2**20
    buffer.size = table.nbytes
    with path.open("wb") as file:
        file.write(flatbuffer_utils.convert_object_to_bytearray(model).ljust(buffer.offset, b"\0"))
        table.tofile(file)


whole = period[np.arange(rows) % 1009]
save_lite(whole) if path.suffix == ".tflite" else save(path, whole)
