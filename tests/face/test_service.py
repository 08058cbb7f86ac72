import cv2
import numpy as np
import pytest

from tests.support import require, unavailable
from whowhere.demo.cast import COLLINS, HOPPER
from whowhere.demo.composer import compose
from whowhere.demo.rooms import CAFE, STUDIO
from whowhere.demo.scenes import Scene, still
from whowhere_core.errors import UnavailableError
from whowhere_core.media.container import open_media
from whowhere_core.media.decode import PictureReader
from whowhere_core.media.frame import Frame
from whowhere_core.models.catalogue import SFACE, YUNET
from whowhere_core.settings import Profile
from whowhere_core.video import Source
from whowhere_face.service import FaceService


@pytest.fixture(scope="module")
def standard():
    require(YUNET, SFACE)
    return FaceService(Profile.STANDARD)


def watch(service, programme, pictures=None):
    consumer = service.watch(pictures)
    with open_media(Source.of(programme.path)) as media:
        reader = PictureReader(media)
        for frame in reader:
            consumer.see(frame)
    return consumer.finish(reader.end_ms)


def watch_pictures(service, pictures, store=None):
    consumer = service.watch(store)
    for n, picture in enumerate(pictures):
        consumer.see(Frame.of_picture(picture, 40 * n))
    return consumer.finish(40 * len(pictures))


def tracks_by_person(found, programme, shots=None):
    """One track for each face in the programme, and no other."""
    tracks = {}
    for number, shot in enumerate(programme.shots[:shots]):
        inside = [track for track in found.face_tracks if track.overlap_ms(shot.span)]
        assert len(inside) == len(shot.faces)
        for name, box in shot.faces.items():
            (tracks[name, number],) = [track for track in inside if track.box.iou(box) > 0.4]
            assert tracks[name, number].duration_ms == shot.span.duration_ms
    return tracks


def assert_embeddings_tell_people_apart(tracks):
    collins = tracks[COLLINS.name, 0].embedding
    assert collins @ tracks[COLLINS.name, 2].embedding > 0.6
    assert collins @ tracks[HOPPER.name, 1].embedding < 0.35


def test_each_face_is_one_track_with_an_embedding_that_tells_people_apart(standard, programme):
    pictures = {}

    found = watch(standard, programme, pictures)

    assert [shot.start_ms for shot in found.shots] == [
        shot.span.start_ms for shot in programme.shots
    ]
    assert_embeddings_tell_people_apart(tracks_by_person(found, programme))
    assert [len(keyframe.faces) for keyframe in found.keyframes] == [1, 1, 2, 0, 1]
    assert set(pictures) == {k.picture for k in found.keyframes} | {
        t.portrait for t in found.face_tracks
    }


@pytest.mark.parametrize("measure", ["opening", "flow_entropy"])
def test_the_talkers_lips_move_and_the_listeners_do_not(standard, programme, measure, monkeypatch):
    monkeypatch.setenv("WHOWHERE_LIP_MEASURE", measure)

    tracks = tracks_by_person(watch(FaceService(Profile.STANDARD), programme), programme)

    talker, listener = (np.median(tracks[who.name, 2].mouth.activity) for who in (COLLINS, HOPPER))
    assert talker > 0.14 > listener


def test_classic_finds_the_faces_and_makes_no_template(programme):
    found = watch(FaceService(Profile.CLASSIC), programme)

    seen = {
        name
        for shot in programme.shots
        for name, box in shot.faces.items()
        for t in found.face_tracks
        if t.overlap_ms(shot.span) and t.box.iou(box) > 0.4
    }
    assert seen >= {COLLINS.name, HOPPER.name}
    assert all(track.embedding is None and track.silhouette.any() for track in found.face_tracks)


@pytest.mark.parametrize(("who", "degrees"), [(COLLINS, 24), (COLLINS, -16), (HOPPER, 16)])
def test_classic_finds_a_tilted_head(who, degrees):
    turn = cv2.getRotationMatrix2D((320, 150), degrees, 1)
    picture = still(Scene(1, [who], STUDIO))
    tilted = cv2.warpAffine(picture, turn, (640, 360), borderMode=cv2.BORDER_REPLICATE)

    assert len(watch_pictures(FaceService(Profile.CLASSIC), [tilted] * 30).face_tracks) == 1


def test_classic_finds_a_face_in_black_and_white():
    gray = cv2.cvtColor(still(Scene(1, [COLLINS], STUDIO)), cv2.COLOR_BGR2GRAY)

    found = watch_pictures(FaceService(Profile.CLASSIC), [cv2.merge([gray] * 3)] * 30)

    assert len(found.face_tracks) == 1


def test_small_faces_are_tracked(standard, tmp_path):
    programme = compose(
        tmp_path / "wide.mp4",
        [Scene(1.6, [COLLINS, HOPPER], face_height=0.07)],
        sound=False,
    )

    assert len(tracks_by_person(watch(standard, programme), programme)) == 2


def test_a_face_that_crosses_the_picture_stays_one_track(standard):
    picture = still(Scene(1, [HOPPER], CAFE))
    moving = [np.roll(picture, 4 * n - 150, axis=1) for n in range(75)]

    (track,) = watch_pictures(standard, moving).face_tracks

    assert (track.start_ms, track.end_ms) == (0, 3000)
    assert track.path[-1].box.left - track.path[0].box.left > 0.35


def test_a_face_that_fades_out_is_not_in_the_next_shot(standard):
    before, after = still(Scene(1, [COLLINS], STUDIO)), still(Scene(1, room=None))
    for lead in (30, 34, 38):
        mix = [cv2.addWeighted(before, 1 - a, after, a, 0) for a in np.linspace(0, 1, 20)]

        found = watch_pictures(standard, [before] * lead + mix + [after] * 50)

        assert [track.end_ms for track in found.face_tracks] == [found.shots[1].start_ms]


def test_one_frame_is_one_shot(standard):
    found = watch_pictures(standard, [still(Scene(1, [HOPPER]))])

    assert [(shot.start_ms, shot.end_ms) for shot in found.shots] == [(0, 40)]
    assert len(found.face_tracks) == 1


def mosaic(region):
    cells = cv2.resize(region, (9, 11), interpolation=cv2.INTER_AREA)
    return cv2.resize(cells, region.shape[1::-1], interpolation=cv2.INTER_NEAREST)


@pytest.mark.parametrize("hide", [mosaic, lambda region: cv2.GaussianBlur(region, (0, 0), 7)])
def test_a_hidden_face_is_never_of_reliable_quality(standard, hide):
    picture = still(Scene(1, [COLLINS], STUDIO))
    (plain,) = standard.find_faces(picture)
    left, top, right, bottom = np.multiply(plain.box, (640, 360, 640, 360)).astype(int)
    picture[top:bottom, left:right] = hide(picture[top:bottom, left:right])

    assert plain.quality > 0.8
    assert all(face.quality < 0.5 for face in standard.find_faces(picture))


@pytest.mark.parametrize(
    ("sampling", "count"), [("auto", 1), ("each_second", 12), ("ten_a_shot", 10)]
)
def test_keyframes_of_a_long_still_shot(standard, sampling, count, monkeypatch):
    monkeypatch.setenv("WHOWHERE_KEYFRAMES", sampling)

    found = watch_pictures(FaceService(Profile.STANDARD), [CAFE.view(0, (160, 90))] * 300, {})

    assert len(found.keyframes) == count


@pytest.mark.extras
def test_dlibs_chain_follows_faces_on_every_frame_and_tells_people_apart(programme, monkeypatch):
    monkeypatch.setenv("WHOWHERE_FACE_CHAIN", "dlib")
    try:
        service = FaceService(Profile.STANDARD)
    except UnavailableError as error:
        unavailable(str(error))

    tracks = tracks_by_person(watch(service, programme), programme, shots=3)

    assert_embeddings_tell_people_apart(tracks)
    assert len(tracks[COLLINS.name, 0].path) > 70
