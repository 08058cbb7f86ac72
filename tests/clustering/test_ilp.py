from itertools import combinations, permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whowhere_clustering.ilp import Problem, greedy, solve


@st.composite
def problems(draw):
    nodes = range(draw(st.integers(2, 5)))
    weights = st.integers(1, 30).map(lambda tenths: tenths / 10)

    def table(pairs):
        return draw(st.dictionaries(st.sampled_from(list(pairs)), weights))

    costs = {pair: cost / 2 for pair, cost in table(permutations(nodes, 2)).items()}
    return Problem(nodes, costs, table(combinations(nodes, 2)), table(combinations(nodes, 2)))


def is_feasible(problem, centres):
    return set(centres) == set(problem.nodes) and all(
        centres[centre] == centre and (node == centre or (node, centre) in problem.costs)
        for node, centre in centres.items()
    )


def brute_force(problem):
    every = (
        dict(enumerate(choice)) for choice in product(problem.nodes, repeat=len(problem.nodes))
    )
    return min(problem.objective(centres) for centres in every if is_feasible(problem, centres))


@given(problems())
def test_the_solver_finds_what_brute_force_finds(problem):
    solution = solve(problem, time_limit_s=30)

    assert solution.is_optimal
    assert is_feasible(problem, solution.centres)
    assert problem.objective(solution.centres) == pytest.approx(brute_force(problem), abs=1e-3)


@given(problems())
def test_with_no_time_the_greedy_start_is_still_a_clustering(problem):
    assert is_feasible(problem, greedy(problem))
    assert is_feasible(problem, solve(problem, time_limit_s=0).centres)


def test_an_answer_without_time_is_not_called_optimal():
    assert not solve(Problem(range(2), {(0, 1): 0.2}), time_limit_s=0).is_optimal


@pytest.mark.parametrize(("penalty", "joined"), [(0.2, False), (0.6, True)])
def test_a_must_link_joins_unlike_faces_only_if_it_outweighs_their_distance(penalty, joined):
    problem = Problem(range(2), costs={(0, 1): 1.4}, must={(0, 1): penalty})

    assert (solve(problem, time_limit_s=5).centres[0] == 1) == joined


def test_a_cannot_link_keeps_two_from_sharing_a_third_as_centre():
    problem = Problem(range(3), costs={(0, 2): 0.1, (1, 2): 0.3}, cannot={(0, 1): 2})

    assert solve(problem, time_limit_s=5).centres == {0: 2, 1: 1, 2: 2}
