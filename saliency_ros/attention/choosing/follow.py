"""One target, for as long as it is known."""

from saliency_ros.attention.choosing.situation import Choice, Situation


class FollowPolicy:
    """`status` says in words whom it follows, or why it has stopped."""

    def __init__(self) -> None:
        self.id = 0
        self.status = ""

    def start(self, id_: int) -> None:
        """Follow a known id, or stop if it is 0."""
        self.stop("told to")
        if id_:
            self.id = id_
            self.status = f"following {id_}"

    def stop(self, why: str) -> None:
        """End the following, if there is any."""
        if self.id:
            self.status = f"stopped following {self.id}: {why}"
        self.id = 0

    def propose(self, situation: Situation) -> Choice | None:
        """Stay on the target, and on where it is expected while it is hidden."""
        if track := situation.tracks.get(self.id):
            return Choice.of(track, "follow")
        self.stop("it was lost from sight and forgotten")
        return None
