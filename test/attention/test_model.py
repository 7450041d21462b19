"""The tracks' model against its formulas, written out with matrices."""

import itertools

import numpy as np
import pytest

from saliency_ros.attention.sensing.observations import Observation, Source
from saliency_ros.attention.tracking.heads import HeadModel
from saliency_ros.attention.tracking.model import pair_up
from saliency_ros.attention.tracking.things import RegionModel
from saliency_ros.attention.tracking.track import Track

AHEAD = np.array([0, 0, 1.0])
SIZE = 0.02


def test_the_filter_is_a_kalman_filter_of_constant_velocity():
    model = HeadModel()
    seen = Observation(AHEAD, (SIZE / 2, SIZE / 2), 1.0)
    track = model.begun(Track(1, Source.HEAD, seen, 0, 0, AHEAD))
    state = np.zeros(2)
    covariance = np.diag([model.noise, model.speed]) ** 2 * SIZE**2
    random = np.random.RandomState(0)
    now = 0.0
    for t in random.uniform(0.03, 0.5, 12):
        now += t
        x = 0.01 * now + random.normal(0, 0.001)
        step = np.array([(1, t), (0, 1)])
        noise = model.agility**2 * np.array([(t**3 / 3, t**2 / 2), (t**2 / 2, t)])
        noise[0, 0] += model.wander**2 * t
        state, covariance = step @ state, step @ covariance @ step.T + noise * SIZE**2
        gain = covariance[0] / (covariance[0, 0] + (model.noise * SIZE) ** 2)
        state, covariance = (
            state + gain * (x - state[0]),
            covariance - np.outer(gain, covariance[0]),
        )

        ray = np.array((x, 0, np.sqrt(1 - x * x)))
        track = model.pinned(track._replace(ray=track.ray + t * track.velocity), ray, now)
        assert (track.ray[0], track.velocity[0]) == pytest.approx(state, abs=1e-5)
        assert track.covariance[1:] == pytest.approx(covariance.ravel()[[0, 1, 3]], rel=1e-5)


def test_a_new_head_makes_up_the_way_that_its_flow_shows():
    model = HeadModel()
    seen = Observation(AHEAD, (SIZE / 2, SIZE / 2), 1.0)
    track = model.begun(Track(1, Source.HEAD, seen, 0, 0, AHEAD))
    carried = model.carried(track, np.array((0.3, 0, 0)), now=0.1)
    assert (carried.ray[0], carried.velocity[0]) == pytest.approx((0.03, 0.3), abs=1e-4)


@pytest.mark.parametrize(("sizes", "lag"), [(0.1, 0.087), (0.5, 0.15), (1, 0.15)])
def test_a_still_region_s_point_eases_along_and_trails_by_no_more_than_a_flicker(sizes, lag):
    seen = Observation(AHEAD, (SIZE / 2, SIZE / 2), 1.0)
    aside = seen._replace(ray=np.array((np.sin(sizes * SIZE), 0, np.cos(sizes * SIZE))))
    track = RegionModel().updated(Track(1, Source.REGION, seen, 0, 0, AHEAD), aside, now=0.07)
    assert (aside.ray[0] - track.ray[0]) / SIZE == pytest.approx(lag, abs=0.001)


def test_two_by_two_are_paired_only_if_their_posterior_is_certain_enough():
    for own, other in itertools.product((8.0, 11.0), (2.0, 7.0, 7.9)):
        log_odds = np.array([(own, other), (other, own)])
        posterior = 1 / (1 + np.exp(2 * (other - own)))
        assert pair_up(log_odds, [0.9] * 2)[0] == ({0: 0, 1: 1} if posterior > 0.9 else {})
        assert pair_up(log_odds, [0] * 2)[0] == {0: 0, 1: 1}


def test_what_is_likelier_new_is_not_paired_and_a_good_pair_is_never_broken_up():
    assert pair_up(np.array([(-0.1,)]), [0])[0] == {}
    assert pair_up(np.array([(9, 8), (8, -9)]), [0] * 2)[0] == {0: 0}
