"""What `fervor compile MODEL.onnx` runs."""

import argparse
import os
import sys

from fervor._src.errors import CompileError
from fervor.onnx import InferenceSession


def _size(text: str) -> tuple[str, int]:
    name, _, number = text.rpartition("=")
    if not name or not number.isdecimal():
        raise argparse.ArgumentTypeError(f"expected NAME=SIZE, as in batch=8, not {text!r}")
    return name, int(number)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="fervor compile", description="Compiles an ONNX model to a saved model."
    )
    parser.add_argument("model", metavar="MODEL.onnx")
    parser.add_argument("-o", dest="output", metavar="MODEL.fvm", required=True)
    parser.add_argument(
        "--size",
        type=_size,
        action="append",
        default=[],
        metavar="NAME=SIZE",
        help="a typical value of a size that the model leaves open",
    )
    parser.add_argument("--target-cpu", metavar="CPU", help="such as x86-64-v3")
    options = parser.parse_args()
    if options.target_cpu:
        flags = os.environ.get("FERVOR_COMPILE_FLAGS", "")
        os.environ["FERVOR_COMPILE_FLAGS"] = f"{flags} --target-cpu={options.target_cpu}"
    try:
        if os.path.exists(options.output) and os.path.samefile(options.model, options.output):
            raise ValueError("the output would replace the model")
        InferenceSession(options.model).save(options.output, sizes=dict(options.size))
    except (
        OSError,
        ImportError,
        ValueError,
        TypeError,
        NotImplementedError,
        CompileError,
    ) as error:
        sys.exit(f"fervor: error: {error}")


if __name__ == "__main__":
    main()
