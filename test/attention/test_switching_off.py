"""A source that is switched off while frames go on leaves nothing behind."""

import numpy as np
import pytest
from puppets import Puppet, drawn
from scenes import clutter, discs, settings

from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.frames.frame import Follow, Frame, Reach
from saliency_ros.people.finder import Finder, Sighting

NO_NETWORK = {"people__weight": 0, "learned__weight": 0}


class Running:
    """A pipeline at 15 Hz whose settings change between parts."""

    def __init__(self):
        self.pipeline, self.frames = Pipeline(), 0

    def play(self, images, steering=(), **changes):
        results = []
        for image in images:
            self.frames += 1
            frame = Frame(image, 10**10 + self.frames * 10**9 // 15)
            results.append(self.pipeline.step(frame, settings(**changes), steering))
        return results


@pytest.fixture
def with_a_person(monkeypatch):
    """The network sees a head, and interest everywhere, in whatever it is shown."""
    heads, interest = np.array([(85.5, 55.5, 30, 30, 0.9, 0, 0, 1)]), np.ones((8, 8), np.float32)
    monkeypatch.setattr(Finder, "look", lambda *_: Sighting(heads, interest, interest))
    running = Running()
    (person,) = running.play([drawn([Puppet(100)])] * 15)[-1].people
    return running, person


def test_people_go_with_the_network_and_come_back_with_it(with_a_person):
    running, person = with_a_person
    off = running.play([discs((240, 120))] * 10, **NO_NETWORK)
    assert not any(r.people or any(target.person for target in r.targets) for r in off)
    assert off[-1].priority.cues.learned is None and off[-1].fixation.reason == "salient"
    (back,) = running.play([drawn([Puppet(100)])] * 10)[-1].people
    assert back.in_view and back.id != person.id


def test_following_a_person_ends_with_the_network(with_a_person):
    running, person = with_a_person
    image = drawn([Puppet(100)])
    assert running.play([image], [Follow(person.id)])[0].fixation.reason == "follow"
    assert running.play([image], **NO_NETWORK)[0].following.startswith("stopped following")


@pytest.mark.parametrize("weight", NO_NETWORK)
def test_people_stay_while_either_weight_keeps_the_network_running(with_a_person, weight):
    running, person = with_a_person
    results = running.play([drawn([Puppet(100)])] * 10, **{weight: 0})
    assert [each.id for each in results[-1].people] == [person.id]


def test_motion_ends_with_its_weight():
    running, images = (
        Running(),
        [discs((40 + 5 * n, 120), background=clutter(depth=10)) for n in range(50)],
    )
    assert running.play(images[:15], **NO_NETWORK)[-1].motion.max() > 0.2
    results = running.play(images[15:], motion__weight=0, **NO_NETWORK)
    assert not any(result.motion.any() for result in results[1:])


def test_a_search_ends_with_its_period():
    running, images, reach = Running(), [discs()] * 5, [Reach(1, 1, 0.3, 0.3)]
    assert running.play(images, reach, **NO_NETWORK)[-1].fixation.reason == "search"
    assert running.play(images, reach, search__period=0, **NO_NETWORK)[0].fixation is None
