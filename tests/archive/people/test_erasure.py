import gzip
import shutil
import zlib
from contextlib import closing

import pytest
from sqlalchemy import select, text

from tests.archive.conftest import on_both_databases
from tests.archive.people.footage import Face, at
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.people import erasure
from whowhere_core.people.document import identification
from whowhere_core.people.tables import FaceExample, Part, StoredResolution, Template
from whowhere_core.pictures import read_picture

ZOE = Face("zoe", "Zoë Quillfeather", "Xenobiologist", speaks=True)
BOB = Face("bob", "Bob Lund")
NEWS = (ZOE, BOB, [Face("zoe"), Face("bob")])


def everything_kept(context, settings):
    """All the archive's bytes, with what is compressed also unpacked."""
    files = [path for path in settings.archive.rglob("*") if path.is_file()]
    kept = [gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in files]
    with context.database.read() as session:
        for document, vectors in session.execute(
            select(StoredResolution.document, StoredResolution.vectors)
        ):
            kept += [zlib.decompress(document), vectors]
    if not context.database.is_sqlite:
        with context.database.read() as session:
            session.execute(text("CHECKPOINT"))
            folder = "(SELECT 'base/' || oid FROM pg_database WHERE datname = current_database())"
            read = f"SELECT pg_read_binary_file({folder} || '/' || f) FROM pg_ls_dir({folder}) f"
            kept += session.scalars(text(read))
    return b"".join(kept)


def assert_no_trace(context, settings, vectors=()):
    kept = everything_kept(context, settings)
    assert [word for word in (b"quillfeather", b"xenobiologist") if word in kept.lower()] == []
    assert not any(vector in kept for vector in vectors)


@on_both_databases
def test_erasure_leaves_no_name_vector_or_picture(user, client, context, settings):
    captioned, matched = user.add(*NEWS), user.add(Face("zoe"))
    ticker, other = user.add("Prize for ZOE QUILLFEATHER today"), user.add(BOB)
    person = user.teach("Zoë Quillfeather", Face("zoe"))["person"]
    user.post(f"/people/{person['id']}/rename", name="Dr Quillfeather")
    portraits = [
        seen["portrait_url"] for seen in user.get(f"/people/{person['id']}/appearances")["results"]
    ]
    with context.database.read() as session:
        vectors = [*session.scalars(select(FaceExample.vector))]
        key = session.scalar(select(FaceExample.person_key))
        vectors += session.scalars(select(Part.vector).filter_by(person_key=key))
        vectors += session.scalars(select(Template.vector).filter_by(person_key=key))
    assert b"quillfeather" in everything_kept(context, settings).lower()

    erased = client.delete("/people/Dr Quillfeather").json()

    assert erased == {"person_id": person["id"], "videos": sorted([captioned, matched, ticker])}
    assert_no_trace(context, settings, vectors)
    assert [user.names(video) for video in (captioned, matched, other)] == [
        ["Bob Lund"] * 2,
        [],
        ["Bob Lund"],
    ]
    assert {client.get(url).status_code for url in [*portraits, f"/people/{person['id']}"]} == {404}
    evidence = context.files.evidence(captioned)
    assert (len(evidence.face_tracks), evidence.speech_turns) == (2, [])
    alone, together = (
        read_picture(context.files.pictures(captioned)[f"keyframe-{n}.jpg"]) for n in (0, 2)
    )
    assert alone.max() < 180
    assert together[:60, :80].max() < 180 < together[:60, 80:].max()


def test_erasure_holds_after_a_new_analysis_and_a_new_airing(user, client, context, settings):
    captioned, matched = user.add(*NEWS), user.add(Face("zoe"), BOB)
    client.delete("/people/zoe quillfeather")

    user.add(*NEWS, video_id=captioned)
    user.add(Face("zoe"), BOB, video_id=matched)
    again = user.add(Face("zoe", "ZOE QUILLFEATHER", "Xenobiologist"), Face("zoe"), BOB)

    assert [user.names(video) for video in (captioned, matched, again)] == [
        ["Bob Lund"] * n for n in (2, 1, 1)
    ]
    assert user.listed() == ["Bob Lund"]
    assert_no_trace(context, settings)


def test_new_keyframes_are_painted_though_the_text_is_not_read_again(user, client, context):
    video = user.add(ZOE)
    client.delete("/people/zoe quillfeather")
    user.add(Face("zoe"), video_id=video)

    assert read_picture(context.files.pictures(video)["keyframe-0.jpg"]).max() < 180


@pytest.mark.parametrize(("shot", "reading"), [(1, "Zoë Quillfeather"), (0, "Zoe Quilfeathcr")])
def test_a_caption_that_is_read_again_does_not_erase_a_bystander(user, client, shot, reading):
    video = user.add(ZOE, Face("bystander"))
    client.delete("/people/zoe quillfeather")
    user.add(*[[]] * shot, [Face("bystander", reading), Face("another")], video_id=video)

    assert user.names(video) == [None, None]
    assert user.shots(text=reading) == set()


def test_a_namesake_stays(user, client):
    erased, kept = user.add(ZOE), user.add(Face("other", "Zoë Quillfeather"))
    client.delete(f"/people/{user.ids(erased)[0]}")

    assert user.names(kept) == user.names(user.add(Face("other", ZOE.caption))) == [ZOE.caption]
    assert user.names(user.add(ZOE)) == []


def test_a_look_alike_who_was_split_off_stays(user, client):
    video = user.add(ZOE, Face("zoe"), Face("zoe", likeness=0.75))
    user.post(f"/people/{ZOE.caption}/split", appearances=[at(video, 2)], name="Bea Twin")
    client.delete(f"/people/{ZOE.caption}")

    assert user.names(video) == ["Bea Twin"]


def test_erasure_reaches_into_a_protected_video(user, client, context, settings):
    client.post(f"/videos/{user.add(ZOE)}/protections")
    user.add(ZOE)
    client.delete(f"/people/{ZOE.caption}")

    assert_no_trace(context, settings)


def test_an_erasure_that_was_cut_short_is_finished_later(user, context, settings):
    video = user.add(*NEWS)
    evidence = context.files.video(video).pop("evidence.gz")
    with pytest.raises(KeyError):
        erasure.erase(context, ZOE.caption)
    assert user.names(video) == ["Bob Lund"] * 2

    context.files.video(video)["evidence.gz"] = evidence
    assert erasure.finish_erasures(context) == [video]
    assert_no_trace(context, settings)


def test_erasures_can_be_replayed_on_an_older_copy(user, context, settings, bind_quick, tmp_path):
    unnamed, mentioned = user.add(Face("zoe"), BOB), user.add("Zoë Quillfeather wins")
    context.database.purge()
    older = settings.model_copy(
        update={"archive": shutil.copytree(settings.archive, tmp_path / "old")}
    )
    user.add(ZOE)
    erasure.erase(context, ZOE.caption)
    with context.database.read() as session:
        records = erasure.list_erasures(session)
    assert "quill" not in records[0].model_dump_json().lower()

    with closing(ArchiveContext(older, bind_quick)) as restored:
        assert erasure.replay_erasures(restored, records) == sorted([unnamed, mentioned])
        assert erasure.replay_erasures(restored, records) == []
        assert [person.name for person in identification(restored, unnamed).people] == ["Bob Lund"]
        assert_no_trace(restored, older)


def test_deleting_a_video_leaves_no_trace_of_those_known_only_from_it(
    user, client, context, settings
):
    video = user.add(ZOE)
    user.post(f"/people/{ZOE.caption}/confirm")
    client.delete(f"/videos/{video}")
    context.database.purge()

    assert_no_trace(context, settings)
    assert user.get("/decisions")["total"] == 0
