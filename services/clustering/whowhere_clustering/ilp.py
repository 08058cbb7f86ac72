"""Clustering with soft must-links and cannot-links, as an integer linear program.

minimise   Σ x_jj  +  Σ cost_ij x_ij  +  Σ λ_ij u_ij  +  Σ λ_ij v_ij
subject to Σ_j x_ij = 1,   x_ij ≤ x_jj,   u_ij ≥ x_ik - x_jk,   v_ij ≥ x_ik + x_jk - x_kk
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain

import highspy
import numpy as np

Pair = tuple[int, int]
Centres = dict[int, int]
"""Each node's centre. A centre is its own."""


@dataclass
class Problem:
    """Costs are counted in centres: opening one costs 1."""

    nodes: Sequence[int]
    costs: dict[Pair, float] = field(default_factory=dict)
    """Of a node joining a centre. It can join no other."""
    must: dict[Pair, float] = field(default_factory=dict)
    cannot: dict[Pair, float] = field(default_factory=dict)

    def objective(self, centres: Centres) -> float:
        return (
            sum(
                1 if node == centre else self.costs[node, centre]
                for node, centre in centres.items()
            )
            + sum(penalty for (a, b), penalty in self.must.items() if centres[a] != centres[b])
            + sum(penalty for (a, b), penalty in self.cannot.items() if centres[a] == centres[b])
        )


@dataclass(frozen=True, slots=True)
class Solution:
    centres: Centres
    is_optimal: bool


def solve(problem: Problem, *, time_limit_s: float) -> Solution:
    """Past the time limit it gives the best answer found, never worse than a greedy one."""
    deadline = time.monotonic() + time_limit_s
    centres: Centres = {}
    is_optimal = True
    for part in sorted(_components(problem), key=lambda part: len(part.costs)):
        solution = Solution(greedy(part), is_optimal=len(part.nodes) == 1)
        if not solution.is_optimal and (left_s := deadline - time.monotonic()) > 0:
            solution = _improve(part, solution.centres, left_s)
        centres |= solution.centres
        is_optimal &= solution.is_optimal
    return Solution(centres, is_optimal)


def greedy(problem: Problem) -> Centres:
    """The centres that save most come first, and each takes every node that gains by joining."""
    joiners: dict[int, list[tuple[float, int]]] = defaultdict(list)
    for (node, centre), cost in problem.costs.items():
        joiners[centre].append((cost, node))
    pull: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for sign, links in ((1, problem.must), (-1, problem.cannot)):
        for (a, b), penalty in links.items():
            pull[a][b] += sign * penalty
            pull[b][a] += sign * penalty
    centres: Centres = {}
    for centre in sorted(problem.nodes, key=lambda c: -sum(max(0, 1 - k) for k, _ in joiners[c])):
        if centres.setdefault(centre, centre) != centre:
            continue
        for cost, node in sorted(joiners[centre]):
            gain = sum(force for other, force in pull[node].items() if centres.get(other) == centre)
            if node not in centres and cost - gain < 1:
                centres[node] = centre
    return centres


def _components(problem: Problem) -> Iterator[Problem]:
    """Nodes that no join connects cannot share a centre, so their links are constants."""
    root = {node: node for node in problem.nodes}

    def find(node: int) -> int:
        while root[node] != node:
            root[node] = root[root[node]]
            node = root[node]
        return node

    for a, b in problem.costs:
        root[find(a)] = find(b)
    members = defaultdict(list)
    for node in problem.nodes:
        members[find(node)].append(node)
    parts = {key: Problem(nodes) for key, nodes in members.items()}
    for table in ("costs", "must", "cannot"):
        for (a, b), value in getattr(problem, table).items():
            if find(a) == find(b):
                getattr(parts[find(a)], table)[a, b] = value
    return iter(parts.values())


def _improve(problem: Problem, start: Centres, time_limit_s: float) -> Solution:
    joins = {(node, node): 1.0 for node in problem.nodes} | problem.costs
    costs = [*joins.values(), *problem.must.values(), *problem.cannot.values()]
    first = [start[node] == centre for node, centre in joins]
    first += [start[a] != start[b] for a, b in problem.must]
    first += [start[a] == start[b] for a, b in problem.cannot]
    rows = list(_rows(problem, list(joins)))
    columns = np.arange(len(costs), dtype=np.int32)

    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    # HiGHS has one thread pool for the process, and fails if two solves ask for different sizes.
    options: dict[str, bool | float] = {
        "output_flag": False,
        "threads": 1,
        "time_limit": time_limit_s,
    }
    for option, value in options.items():
        highs.setOptionValue(option, value)
    highs.addVars(len(costs), np.zeros(len(costs)), np.ones(len(costs)))
    highs.changeColsCost(len(costs), columns, np.array(costs))
    highs.changeColsIntegrality(len(joins), columns[: len(joins)], np.ones(len(joins), np.uint8))
    highs.addRows(
        len(rows),
        np.array([1 if is_equality else -highspy.kHighsInf for is_equality, _ in rows], float),
        np.array([is_equality for is_equality, _ in rows], float),
        sum(len(terms) for _, terms in rows),
        np.array([0, *accumulate(len(terms) for _, terms in rows[:-1])], np.int32),
        np.fromiter(chain.from_iterable(terms for _, terms in rows), np.int32),
        np.fromiter(chain.from_iterable(terms.values() for _, terms in rows), float),
    )
    highs.setSolution(len(costs), columns, np.array(first, float))
    highs.run()
    if highs.getInfo().primal_solution_status != highspy.SolutionStatus.kSolutionStatusFeasible:
        return Solution(start, is_optimal=False)
    values = highs.getSolution().col_value
    centres = dict(join for join, value in zip(joins, values, strict=False) if value > 0.5)
    return Solution(centres, highs.getModelStatus() == highspy.HighsModelStatus.kOptimal)


def _rows(problem: Problem, joins: list[Pair]) -> Iterator[tuple[bool, dict[int, int]]]:
    """Coefficients by column. They sum to exactly 1 where flagged, and elsewhere to at most 0."""
    x: dict[int, dict[int, int]] = defaultdict(dict)
    for column, (node, centre) in enumerate(joins):
        x[node][centre] = column
    for node in problem.nodes:
        yield True, dict.fromkeys(x[node].values(), 1)
    for node, centre in problem.costs:
        yield False, {x[node][centre]: 1, x[centre][centre]: -1}
    for broken, (a, b) in enumerate(problem.must, len(joins)):
        for centre, column in x[a].items():
            yield False, {column: 1, broken: -1} | ({x[b][centre]: -1} if centre in x[b] else {})
    for broken, (a, b) in enumerate(problem.cannot, len(joins) + len(problem.must)):
        for centre in x[a].keys() & x[b].keys():
            terms = {x[a][centre]: 1, x[b][centre]: 1, broken: -1}
            # Where the centre is one of the pair, its own term cancels.
            if terms.pop(x[centre][centre], None) is None:
                terms[x[centre][centre]] = -1
            yield False, terms
