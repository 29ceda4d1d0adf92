"""The benchmarks' statistics, against values that were worked out by hand."""

import math
import unittest

from stats import extra_cost, least, median, quotient, spread


class Summaries(unittest.TestCase):
    def test_the_median_is_a_figure_that_was_measured(self) -> None:
        self.assertEqual(median([900, 1, 5]), 5)
        self.assertEqual(median([4, 3, 2, 1]), 2)

    def test_the_spread_ignores_a_quarter_at_each_end(self) -> None:
        self.assertEqual(spread([1000, 8, 10, 0.1, 13]), 50)
        self.assertEqual(spread([7]), 0)

    def test_a_side_that_has_not_run_has_no_figures(self) -> None:
        self.assertEqual([median([]), least([]), spread([])], [None] * 3)
        self.assertEqual([quotient(None, 2), quotient(2, None)], [None] * 2)

    def test_zero_is_a_figure_but_no_divisor(self) -> None:
        self.assertEqual(quotient(0, 2), 0)
        self.assertIsNone(quotient(2, 0))
        self.assertIsNone(spread([0, 0, 0]))


class ExtraCost(unittest.TestCase):
    def test_it_is_taken_round_by_round_whatever_the_machines_speed_does(self) -> None:
        # The last round's lucky time would make the ratio of the least times a gain.
        cost = extra_cost([300, 100, 200, 400, 200], [309, 103, 210, 404, 50])
        assert cost is not None
        self.assertAlmostEqual(cost.value, 3)
        self.assertAlmostEqual(cost.margin, 40)

    def test_rounds_that_do_not_pair_up_give_none(self) -> None:
        self.assertIsNone(extra_cost([1, 2], [1]))
        self.assertIsNone(extra_cost([], []))

    def test_the_interval_holds_the_true_median_95_times_in_100(self) -> None:
        for rounds in (6, 11, 31, 101, 1281):
            with self.subTest(rounds):
                # With costs of 0%, 1%, 2% and so on, the margin counts the samples inside.
                cost = extra_cost([100] * rounds, [100 + extra for extra in range(rounds)])
                assert cost is not None
                outside = round((rounds - 1) / 2 - cost.margin)
                missed = 2 * sum(math.comb(rounds, below) for below in range(outside + 1))
                self.assertTrue(0.01 < missed / 2**rounds <= 0.05, missed / 2**rounds)
