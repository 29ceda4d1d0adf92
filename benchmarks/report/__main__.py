"""Prints the tables of one part of benchmarks/run from its samples.

Only the chart needs more than Python 3.8's standard library: the GPU kit runs on bare machines.
"""

from __future__ import annotations

import argparse
import sys

import tables
from samples import Samples


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmarks/report", description=__doc__)
    parser.add_argument("part", choices=tables.PARTS)
    parser.add_argument("samples", type=argparse.FileType(encoding="utf-8"))
    parser.add_argument("--chart", metavar="FILE", help="gets an SVG, for `host` and `gpu`")
    arguments = parser.parse_args()

    samples = Samples(arguments.samples)
    for paragraph in tables.PARTS[arguments.part](samples):
        print(f"\n{paragraph}", flush=True)

    failures = [
        f"{case} took more than {tables.MOST_GROWTH} times as long"
        for case in tables.grown_too_fast(samples)
    ]
    if arguments.chart and arguments.part in ("host", "gpu"):
        try:
            import chart
        except ImportError as error:
            failures.append(f"the chart needs matplotlib for {sys.executable}: {error}")
        else:
            chart.draw(samples, arguments.chart)
    for failure in failures:
        print(f"benchmarks: failed: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
