import pytest

from tests.archive.places.sets import SHOT_MS, Surveyor, footage, photograph


@pytest.fixture
def surveyor():
    return Surveyor()


@pytest.fixture
def bind_quick(surveyor):
    return lambda profile: surveyor


class Scout:
    """Uses the archive's places as a client does."""

    def __init__(self, client, add_video):
        self.client, self._add_video = client, add_video

    def add(self, *takes, **metadata):
        return self._add_video(footage(*takes), **metadata)

    def ask(self, method, path, **request):
        response = self.client.request(method, path, **request)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def get(self, path, **params):
        return self.ask("GET", path, params=params)

    def post(self, path, **body):
        return self.ask("POST", path, json=body)

    def teach(self, name, *rooms, kind="locations", **form):
        files = [("files", (f"{n}.jpg", photograph(room, n))) for n, room in enumerate(rooms)]
        return self.ask("POST", f"/{kind}/{name}/examples", files=files, data=form)

    def judge(self, verdict, place, video_id, *shots, **more):
        moments = [{"video_id": video_id, "time_ms": shot * SHOT_MS} for shot in shots]
        return self.post(f"/locations/{place}/{verdict}", appearances=moments, **more)

    def undo(self, decision):
        self.post(f"/decisions/{decision['id']}/undo")

    def found(self, place, **terms):
        hits = self.get("/search", location=place, **terms)["results"]
        return {(hit["video_id"], hit["shot"]) for hit in hits}

    def shots(self, place, **terms):
        return sorted(shot for _, shot in self.found(place, **terms))

    def unnamed(self):
        return self.get("/locations", named=False)["results"]


@pytest.fixture
def scout(client, add_video):
    return Scout(client, add_video)
