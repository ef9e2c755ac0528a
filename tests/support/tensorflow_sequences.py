"""Writes models of sequences as SavedModels and TFLite files: python tensorflow_sequences.py FOLDER."""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

TABLE = np.random.default_rng(0).standard_normal((50, 8)).astype("float32")
POOLS = {
    "masked_label": lambda masked, mask: tf.argmax(tf.reduce_sum(masked, 1) / (tf.reduce_sum(mask, 1) + 1e-9), 1),
    "largest": lambda masked, mask: tf.reduce_max(masked, 1),
    "by_length": lambda masked, mask: tf.reduce_sum(masked, 1) / tf.cast(tf.shape(mask)[1], "float32") > 40,
}


def write(path, pool):
    @tf.function(input_signature=[tf.TensorSpec((None, None), "int32", name) for name in ("ids", "mask")])
    def serve(ids, mask):
        column = tf.expand_dims(tf.cast(mask, "float32"), 2)
        return {"y": pool(tf.gather(TABLE, ids) * column, column)}

    tf.saved_model.save(tf.Module(), str(path), signatures=serve)
    path.with_suffix(".tflite").write_bytes(tf.lite.TFLiteConverter.from_saved_model(str(path)).convert())


for name, pool in POOLS.items():
    write(Path(sys.argv[1], name), pool)
