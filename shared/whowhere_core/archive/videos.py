"""Finding, describing, changing and deleting videos."""

from sqlalchemy.orm import Session

from whowhere_core.archive.tables import Video
from whowhere_core.errors import NotFoundError


class UnknownVideoError(NotFoundError):
    code = "unknown_video"


def get_video(session: Session, video_id: str) -> Video:
    if video := session.get(Video, video_id):
        return video
    raise UnknownVideoError(f"There is no video {video_id!r}.")
