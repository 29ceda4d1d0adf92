"""Each part's samples as Markdown, in the form that docs/performance.md has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from statistics import geometric_mean
from typing import Callable

from samples import Samples, title
from stats import extra_cost, least, median, quotient, spread

# The mean is over the usual workloads of benchmarks/workloads.c, which every build runs.
OUTSIDE_THE_MEAN = ("descriptors", "tracers", "start_up", "many_", "dot", "uploads_queued")
# For ten times the count.
MOST_GROWTH = 15


def cell(figure: float | None, digits: int, unit: str = "") -> str:
    return "" if figure is None else f"{figure:.{digits}f}{unit}"


def table(labels: Sequence[str], figures: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The headings are those of the columns with text, and then of those with numbers."""

    def line(cells: Sequence[str]) -> str:
        return "|" + "".join(f" {text} |" if text else " |" for text in cells)

    rule = "|" + "---|" * len(labels) + "--:|" * len(figures)
    return "\n".join([line([*labels, *figures]), rule, *map(line, rows)])


def calls(samples: Samples) -> Iterator[str]:
    def row(name: str) -> list[str]:
        sides = [side for build in samples.builds for side in samples.sides(build, name)]
        return [f"`{name}`", *(cell(median(side), 1) for side in sides)]

    columns = [f"{title(build)}, {side}" for build in samples.builds for side in ("stock", "Ferry")]
    yield "Driver calls per operation on the virtual GPU"
    yield table(["Workload"], columns, map(row, samples.workloads))


def work(samples: Samples) -> Iterator[str]:
    def row(build: str, name: str) -> list[str]:
        stock, ferry = map(median, samples.sides(build, name))
        figures = [cell(stock, 0), cell(ferry, 0), cell(quotient(ferry, stock), 2)]
        return [title(build), title(name), *figures]

    rows = (row(build, name) for build, name in samples.cases())
    yield "Instructions per launch"
    yield table(["Build", "Kernel"], ["Stock", "Ferry", "Ferry / stock"], rows)


def times(samples: Samples) -> Iterator[str]:
    def row(build: str, name: str) -> list[str]:
        stock, ferry = samples.sides(build, name)
        figures = [median(stock), median(ferry), samples.speedup(build, name)]
        cells = [f"`{name}`", *(cell(figure, 2) for figure in figures)]
        cells += [cell(spread(side), 0, "%") for side in (stock, ferry)]
        if samples.has_cuda:
            cuda = median(samples.figures("any", "cuda", name))
            cells += [cell(cuda, 2), cell(quotient(median(ferry), cuda), 2)]
        return cells

    columns = ["Stock, µs", "Ferry, µs", "Stock / Ferry", "Stock's spread", "Ferry's spread"]
    if samples.has_cuda:
        columns += ["CUDA, µs", "Ferry / CUDA"]
    for build in samples.builds:
        names = samples.workloads_of(build)
        yield f"{title(build)} on the {samples.device}"
        yield table(["Workload"], columns, (row(build, name) for name in names))
        in_mean = [name for name in names if not name.startswith(OUTSIDE_THE_MEAN)]
        if ratios := [ratio for name in in_mean if (ratio := samples.speedup(build, name))]:
            yield f"Geometric mean over {len(ratios)} workloads: {geometric_mean(ratios):.2f}"


def profile(samples: Samples) -> Iterator[str]:
    def row(build: str) -> list[str]:
        plain, profiled = samples.sides(build, "solver")
        cost = extra_cost(plain, profiled)
        cells = [f"{cost.value:.1f}%", f"±{cost.margin:.1f}"] if cost else ["", ""]
        return [title(build), cell(median(plain), 2), *cells]

    columns = ["Without a profile, µs", "Extra time with one", "95% interval"]
    yield table(["Build"], columns, map(row, samples.builds))


def check(samples: Samples) -> Iterator[str]:
    def row(build: str) -> list[str]:
        cells = [title(build)]
        for name in ("solver", "solver_MiB"):
            plain, checked = map(median, samples.sides(build, name))
            cells += [cell(plain, 0), cell(checked, 0), cell(quotient(checked, plain), 1)]
        return cells

    columns = ["Unchecked, µs", "Checked, µs", "Ratio", "Unchecked, MiB", "Checked, MiB", "Ratio"]
    yield table(["Build"], columns, map(row, samples.builds))


def races(samples: Samples) -> Iterator[str]:
    """A workload is a kernel and its MiB of data, and has a twin for its memory."""

    def row(build: str, kernel: str) -> list[str]:
        cells = [title(build), f"`{kernel}`"]
        for size in sizes:
            plain, checked = map(median, samples.sides(build, f"{kernel}_{size}"))
            cells += [cell(checked, 0), cell(quotient(checked, plain), 1)]
            plain, checked = map(median, samples.sides(build, f"{kernel}_{size}_memory"))
            cells.append(cell(None if plain is None or checked is None else checked - plain, 1))
        return cells

    names = [name.split("_") for name in samples.workloads]
    kernels = dict.fromkeys(name[0] for name in names)
    sizes = dict.fromkeys(name[1] for name in names)
    columns = [text for size in sizes for text in (f"{size} MiB: checked, ns", "Ratio", "Bytes")]
    rows = (row(build, kernel) for build in samples.builds for kernel in kernels)
    yield table(["Build", "Kernel"], columns, rows)


def virtual(samples: Samples) -> Iterator[str]:
    def row(build: str) -> list[str]:
        sides = samples.sides(build, "large_loop")
        plain, simulated = map(median, sides)
        cells = [cell(plain, 2), cell(simulated, 2), cell(quotient(simulated, plain), 1)]
        return [title(build), *cells, *(cell(spread(side), 0, "%") for side in sides)]

    columns = ["Plain loop at -O1, ns", "Virtual GPU, ns", "Ratio"]
    columns += ["Plain loop's spread", "Virtual GPU's spread"]
    yield "Processor time for an element of a large loop"
    yield table(["Build"], columns, map(row, samples.builds))
    if start_up := median(samples.figures("GCC_OpenMP", "ferry", "start_up")):
        yield f"A GCC OpenMP program with one region starts and ends in {start_up / 1e6:.3f} s"


def pairs(
    samples: Samples, summary: Callable[[Sequence[float]], float | None]
) -> Iterator[list[str]]:
    for build, name in samples.cases():
        one, other = map(summary, samples.sides(build, name))
        yield [
            title(build),
            title(name),
            cell(one, 3),
            cell(other, 3),
            cell(quotient(other, one), 2),
        ]


def eviction(samples: Samples) -> Iterator[str]:
    columns = ["Plain LRU, or no flag", "`--oversubscribe`", "Ratio"]
    yield f"On the {samples.device}"
    yield table(["Case", "Figure"], columns, pairs(samples, least))


def tasks(samples: Samples) -> Iterator[str]:
    labels = ["Peer", "µs for each task in a chain, or MiB"]
    yield table(labels, ["Peer", "Ferry", "Ratio"], pairs(samples, median))


def tuner(samples: Samples) -> Iterator[str]:
    columns = ["Fixed shapes, µs", "`FERRY_TUNE=on`, µs", "Ratio"]
    yield f"On the {samples.device}"
    yield table(["Build", "Workload"], columns, pairs(samples, median))


def growths(samples: Samples) -> Iterator[tuple[str, str, float | None, float | None]]:
    """Each case of `scale`, with the smaller count, which is its workload, and both times."""
    for case, count in samples.cases():
        small, large = (least(samples.figures(case, side, count)) for side in ("small", "large"))
        yield title(case), count, small, large


def scale(samples: Samples) -> Iterator[str]:
    rows = (
        [case, count, cell(small, 0), cell(large, 0), cell(quotient(large, small), 1)]
        for case, count, small, large in growths(samples)
    )
    columns = ["Count", "Processor time, ms", "For ten times the count, ms", "Ratio"]
    yield table(["Case"], columns, rows)


def grown_too_fast(samples: Samples) -> list[str]:
    return [
        case
        for case, _, small, large in growths(samples)
        if small and large and large > MOST_GROWTH * small
    ]


# Each yields paragraphs.
PARTS: dict[str, Callable[[Samples], Iterator[str]]] = {
    "calls": calls,
    "work": work,
    "host": times,
    "gpu": times,
    "virtual": virtual,
    "tuner": tuner,
    "profile": profile,
    "check": check,
    "races": races,
    "eviction": eviction,
    "tasks": tasks,
    "scale": scale,
}
