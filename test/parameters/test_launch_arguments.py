import pytest

from saliency_ros.parameters.launch_arguments import camera_namespaces, depth_topics, image_topics


def test_image_topics_as_people_type_them():
    assert image_topics(" /left/image, /right/image,/left/image,") == [
        "/left/image",
        "/right/image",
    ]
    with pytest.raises(ValueError, match="no topic"):
        image_topics(" , ")


@pytest.mark.parametrize(
    ("topics", "namespaces"),
    [
        (["/head/image_raw"], [""]),
        (["/head/left/image_raw", "right/image_raw"], ["head/left", "right"]),
        (["/head/left", "/head/right"], ["head/left", "head/right"]),
    ],
)
def test_each_camera_gets_a_namespace_of_its_own(topics, namespaces):
    assert camera_namespaces(topics) == namespaces


def test_each_camera_has_one_depth_topic_or_none_has():
    assert (depth_topics("", 2), depth_topics("/a, /b", 2)) == (["", ""], ["/a", "/b"])
    with pytest.raises(ValueError, match="names 1 topics, but image:= names 2"):
        depth_topics("/a", 2)
