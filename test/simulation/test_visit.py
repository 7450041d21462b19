"""The demo's visit, without ROS."""

import re

import numpy as np
import pytest

from saliency_ros import Attention
from saliency_ros.results.outputs import PERSON_POINT
from saliency_ros.simulation.head import Head
from saliency_ros.simulation.picture import Story
from saliency_ros.simulation.room import visit_scene
from saliency_ros.simulation.steered_head import SteeredHead


def test_the_story_needs_a_visitor_then_another_the_visitor_again_and_a_shown_thing():
    story = Story()
    frame = np.zeros((48, 64, 3), np.uint8)
    moments = [([], 0), ([], 0), ([3], 3), ([4], 4), ([4, 7], 4), ([4, 7], 7), ([4], 0), ([4], 4)]
    moments += [([4], 0)]
    begins = []
    for time, (ids, attended) in enumerate(moments):
        people = np.zeros(len(ids), PERSON_POINT)
        people["id"] = ids
        people["in_view"] = 1
        people["attended"] = people["id"] == attended
        if story.add(time, frame, people, "shown 9" if time in (1, 8) else ""):
            begins.append(time)
    assert begins == [0, 2, 5, 7, 8]
    assert story.picture().shape[1] > 5 * 480


@pytest.mark.slow
def test_the_head_searches_finds_the_visitor_glances_returns_and_sees_a_card():
    scene = visit_scene()
    assert not scene.has_depth  # the walls' depth would make posters of the guests
    robot = SteeredHead(Head(scene))
    attention = Attention()
    places = []
    for time in np.arange(0, 29, 1 / 15):
        robot.advance(time)
        fixation = attention.step(robot.head.look(), 1 + time, reach=robot.reach()).fixation
        if fixation:
            robot.fixate(time, fixation.ray, fixation.shift)
        head = np.degrees(robot.head.joints)
        on = [np.hypot(*(head - guest.place(time))) < 4 for guest in scene.guests]
        elsewhere = {"search": "s", "shown": "c"}.get(fixation.reason, "")
        places.append("b" if on[0] else "v" if on[1] else elsewhere)
        assert elsewhere != "c" or time > 23
    assert re.search("s.*v{15}.*b.*v{15}.*c{10}.*v", "".join(places))
