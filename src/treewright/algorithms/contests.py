"""A record of the choices that a parser faced, for a network to learn from.

A contest is between options, of which some are right. An option's score is the sum of its moves'
scores, and a move is scored from a view of the state that it was made in.
"""

from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Ints

_VIEWS, _CONTESTS, _OPTIONS, _MOVES = range(4)


class Contests(NamedTuple):
    views: Ints  # [view, probe]
    options: Ints  # [option, (contest, is right)]
    moves: Ints  # [move, (option, view, which move)]
    counts: Ints

    def filled(self) -> tuple[Ints, Ints, Ints]:
        """The views, options and moves."""
        views, _, options, moves = self.counts
        return self.views[:views], self.options[:options], self.moves[:moves]


def new_contests(views: int, probes: int, moves: int) -> Contests:
    return Contests(
        np.empty((views, probes), np.int64),
        np.empty((moves, 2), np.int64),
        np.empty((moves, 3), np.int64),
        np.zeros(4, np.int64),
    )


def add_view(contests: Contests) -> int:
    """The number of a view, which the caller fills in."""
    contests.counts[_VIEWS] += 1
    return int(contests.counts[_VIEWS] - 1)


def open_contest(contests: Contests) -> None:
    contests.counts[_CONTESTS] += 1


def add_option(contests: Contests, is_right: bool) -> None:
    """To the newest contest."""
    option = contests.options[contests.counts[_OPTIONS]]
    option[0], option[1] = contests.counts[_CONTESTS] - 1, is_right
    contests.counts[_OPTIONS] += 1


def add_move(contests: Contests, view: int, move: int) -> None:
    """To the newest option."""
    row = contests.moves[contests.counts[_MOVES]]
    row[0], row[1], row[2] = contests.counts[_OPTIONS] - 1, view, move
    contests.counts[_MOVES] += 1
