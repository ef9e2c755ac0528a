"""The normal form of an ONNX model, which is what every engine imports.

It has known shapes, a current opset, folded constants, no control flow and no operator that does nothing. A size is a
number, or an exact expression in the open dimensions.
An operator that an importer lacks or gets wrong is written as simpler ones.

ONNX's own tools convert the opset, infer the shapes and define the compound operators, and ONNX Runtime computes the
constants. They are applied to one node at a time, because each needs the others' results: a loop unrolls once its count
is folded, and the shapes behind it fold once it is unrolled.
"""
