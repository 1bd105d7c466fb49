"""Measures Fervor beside its peers."""

import argparse

import builds
import devices
import mojo_matmul
import onnx_sessions
import tensors
import training


def main() -> None:
    groups = ["mojo", "build", *tensors.GROUPS, "train", "onnx", "llm", "device"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fervor", help="the compiler to measure")
    parser.add_argument("group", nargs="?", choices=groups, help="without it, every group runs")
    parser.add_argument("--rounds", type=int, default=5, help="of each tensor workload")
    parser.add_argument("--device", help="the plugin for the group 'device', in the place of PoCL")
    options = parser.parse_intermixed_args()
    if options.device and options.group not in (None, "device"):
        parser.error("only the group 'device' takes --device")
    options.group = "device" if options.device else options.group
    for group in [options.group] if options.group else groups:
        print(f"\n{group}", flush=True)
        if group == "mojo":
            mojo_matmul.compare(options.fervor)
        elif group == "build":
            builds.compare(options.fervor, options.rounds)
        elif group == "train":
            training.compare(options.rounds)
        elif group == "onnx":
            onnx_sessions.compare(options.rounds)
        elif group == "llm":
            # It needs packages that a machine with only the bundle lacks.
            import language_models

            language_models.compare(options.rounds)
        elif group == "device":
            devices.compare(options.fervor, options.device, options.rounds)
        else:
            tensors.GROUPS[group](options.rounds)


if __name__ == "__main__":
    main()
