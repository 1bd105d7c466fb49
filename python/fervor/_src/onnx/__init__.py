"""The ONNX importer. docs/onnx.md has a map of it."""
