"""One target, for as long as it is known."""

from saliency_ros.attention.choosing.situation import Choice, Situation


class FollowPolicy:
    """`status` says in words whom it follows, or why it has stopped."""

    def __init__(self) -> None:
        self.id = 0
        self.status = ""

    def start(self, id_: int) -> None:
        """Follow a known id, or stop if it is 0."""
        if id_:
            self.status = f"following {id_}"
        elif self.id:
            self.status = f"stopped following {self.id}: told to"
        self.id = id_

    def propose(self, situation: Situation) -> Choice | None:
        """Stay on the target, and on where it is expected while it is hidden."""
        if track := situation.tracks.get(self.id):
            return Choice.of(track, "follow")
        if self.id:
            self.status = f"stopped following {self.id}: it was lost from sight and forgotten"
            self.id = 0
        return None
