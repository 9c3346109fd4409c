"""Fit the weights of src/checks/second_look.rs to the predictions of `eval continuity`."""

import json
import sys
from pathlib import Path

import numpy

# Pulls the weights towards nothing, since there are few true slips to fit them on.
SHRINK = 0.1


def main() -> None:
    lines = [json.loads(line) for path in sys.argv[1:] for line in Path(path).read_text().splitlines()]
    # A candidate that is in both versions of a story counts once.
    candidates = {(line["story"], *line["finding"]["quotes"]): line for line in lines if "reported" in line}.values()
    names = list(next(iter(candidates))["finding"]["signs"])
    signs = numpy.array([[1.0, *line["finding"]["signs"].values()] for line in candidates])
    is_right = numpy.array([line["prediction"] == "right" for line in candidates])
    weights = numpy.zeros(signs.shape[1])
    for _ in range(50):
        chances = 1 / (1 + numpy.exp(-signs @ weights))
        curve = signs.T @ (signs * (chances * (1 - chances))[:, None]) + SHRINK * numpy.eye(len(weights))
        weights += numpy.linalg.solve(curve, signs.T @ (is_right - chances) - SHRINK * weights)
    print(
        f"{is_right.sum()} right of {len(is_right)}:",
        dict(zip(["bias", *names], weights.round(2).tolist(), strict=True)),
    )
    for least in (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8):
        print(f"at {least}: {is_right[chances >= least].sum()} right of {(chances >= least).sum()}")


if __name__ == "__main__":
    main()
