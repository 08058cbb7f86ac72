import pytest

from tests.archive.people.footage import SHOT_MS, Studio


@pytest.fixture
def studio():
    return Studio()


@pytest.fixture
def bind_quick(studio):
    return lambda profile: studio


class Archivist:
    """Uses the archive as a client does."""

    def __init__(self, client, studio, add_video):
        self.client, self.studio, self._add_video = client, studio, add_video

    def add(self, *shots, **metadata):
        evidence, pictures = self.studio.footage(*shots)
        return self._add_video(evidence, pictures=pictures, **metadata)

    def get(self, path, **params):
        response = self.client.get(path, params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def post(self, path, **body):
        response = self.client.post(path, json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def undo(self, decision):
        self.post(f"/decisions/{decision['id']}/undo")

    def offer(self, name, *photographs, **form):
        pictures = [
            self.studio.photograph(*(p if isinstance(p, list) else [p])) for p in photographs
        ]
        files = [("files", (f"photo{n}.jpg", picture)) for n, picture in enumerate(pictures)]
        return self.client.post(f"/people/{name}/examples", files=files, data=form)

    def teach(self, name, *photographs, **form):
        response = self.offer(name, *photographs, **form)
        assert response.status_code == 200, response.text
        return response.json()

    def people(self, video_id):
        return self.get(f"/videos/{video_id}/identification")["people"]

    def _column(self, video_id, field):
        seen = [
            (a, person[field]) for person in self.people(video_id) for a in person["appearances"]
        ]
        return [
            value for _, value in sorted(seen, key=lambda it: (it[0]["start_ms"], it[0]["box"]))
        ]

    def names(self, video_id):
        """Of each appearance, by time and then from the left."""
        return self._column(video_id, "name")

    def ids(self, video_id):
        return self._column(video_id, "person_id")

    def shots(self, **query):
        """The hits of a search, as a set of videos and shot numbers."""
        hits = self.get("/search", **query)["results"]
        return {(hit["video_id"], hit["start_ms"] // SHOT_MS) for hit in hits}

    def queue(self, name):
        return self.get(f"/review/{name}")["results"]

    def listed(self, **query):
        return [person["name"] for person in self.get("/people", **query)["results"]]


@pytest.fixture
def user(client, studio, add_video):
    return Archivist(client, studio, add_video)
