"""Writes one channels-last network in each of TensorFlow's formats: python tensorflow_models.py FOLDER."""

import sys
from pathlib import Path

import keras
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

folder, layers = Path(sys.argv[1]), keras.layers
keras.utils.set_random_seed(1)
image, word = keras.Input((16, 16, 3), name="image"), keras.Input((), dtype="int32", name="a_word")
x = layers.Conv2D(8, 3, strides=2, padding="same")(image)
x = layers.ReLU(6)(layers.BatchNormalization(moving_mean_initializer="random_normal")(x))
x = layers.MaxPooling2D()(x + layers.DepthwiseConv2D(3, padding="same")(x))
features = layers.Flatten()(x)
scores = layers.Softmax()(layers.Dense(10)(features) + layers.Embedding(20, 10)(word))
model = keras.Model([image, word], [scores, features])


@tf.function(input_signature=[tf.TensorSpec((None, 16, 16, 3), name="image"), tf.TensorSpec([None], "int32", "a_word")])
def serve(image, a_word):
    return dict(zip(("scores", "features"), model([image, a_word]), strict=True))


archive = keras.export.ExportArchive()
archive.track(model)
archive.add_endpoint("serving_default", serve)
archive.write_out(str(folder / "saved"), verbose=False)
concrete = serve.get_concrete_function()
(folder / "frozen.pb").write_bytes(convert_variables_to_constants_v2(concrete).graph.as_graph_def().SerializeToString())
(folder / "lite.tflite").write_bytes(tf.lite.TFLiteConverter.from_saved_model(str(folder / "saved")).convert())

with tf.Graph().as_default() as graph:
    x = tf.compat.v1.placeholder("float32", (2, 8), "x")
    with tf.device("/gpu:0"):
        hidden = tf.nn.relu(x @ tf.reshape(tf.range(-16.0, 16), (8, 4)), "hidden")
    tf.math.digamma(hidden, "odd")
(folder / "odd.pb").write_bytes(graph.as_graph_def().SerializeToString())
with tf.Graph().as_default() as graph:
    tf.identity(tf.compat.v1.placeholder("float32", (2,), "x") * tf.Variable([1.0, 2.0]), "y")
(folder / "thawed.pb").write_bytes(graph.as_graph_def().SerializeToString())
(folder / "cut.pb").write_bytes((folder / "frozen.pb").read_bytes()[:3000])
(folder / "cut.tflite").write_bytes((folder / "lite.tflite").read_bytes()[:3000])
