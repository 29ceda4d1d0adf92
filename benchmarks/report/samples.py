"""The figures that benchmarks/run has gathered.

A line has a build, a side (such as stock, ferry or cuda), a workload, a figure, and `ok`.
One that starts with `#` names the device. benchmarks/run reports any other as a failure.
"""

from __future__ import annotations

from collections.abc import Iterable

from stats import median, quotient


def title(name: str) -> str:
    return name.replace("_", " ")


class Samples:
    """Builds and workloads keep the order in which they first came, and figures that of rounds."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.device = ""
        self._figures: dict[tuple[str, str, str], list[float]] = {}
        for line in lines:
            words = line.split()
            if line.startswith("# "):
                self.device = line[2:].strip()
            elif words[4:] == ["ok"]:
                build, side, workload, figure = words[:4]
                self._figures.setdefault((build, side, workload), []).append(float(figure))

        # Hand-written CUDA belongs to no build: it is a column in the table of each.
        self._cases = [(build, name) for build, side, name in self._figures if side != "cuda"]
        self.has_cuda = len(self._cases) < len(self._figures)
        self.builds = list(dict.fromkeys(build for build, _ in self._cases))
        self.workloads = list(dict.fromkeys(name for _, name in self._cases))

    def workloads_of(self, build: str) -> list[str]:
        return [name for name in self.workloads if (build, name) in self._cases]

    def cases(self) -> list[tuple[str, str]]:
        """Each build with each of its workloads."""
        return [(build, name) for build in self.builds for name in self.workloads_of(build)]

    def figures(self, build: str, side: str, workload: str) -> list[float]:
        return self._figures.get((build, side, workload), [])

    def sides(self, build: str, workload: str) -> tuple[list[float], list[float]]:
        """The figures of `stock`, and those of `ferry`."""
        return self.figures(build, "stock", workload), self.figures(build, "ferry", workload)

    def speedup(self, build: str, workload: str) -> float | None:
        stock, ferry = self.sides(build, workload)
        return quotient(median(stock), median(ferry))
