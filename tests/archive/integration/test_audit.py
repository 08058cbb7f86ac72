import json

from tests.archive.conftest import on_both_databases
from tests.archive.people.footage import Face
from tests.archive.people.test_erasure import ZOE, assert_no_trace


@on_both_databases
def test_the_log_says_who_did_what_and_keeps_no_erased_name(
    user, client, context, settings, key_for, shell
):
    video = user.add(ZOE)
    (zoe,) = user.ids(video)
    client.headers.update(key_for("edit"))
    user.shots(person="zoe quillfeather", text="Xenobiologist")
    user.teach("Zoë Quillfeather", Face("zoe"))
    user.post("/people/Zoë Quillfeather/confirm")
    client.get(f"/videos/{video}/export?format=csv")
    client.get("/videos")
    shell("search", "--person", "Zoë Quillfeather")
    shell("export", "--person", "Zoë Quillfeather", "--format", "csv")
    client.headers.update(key_for("admin"))
    client.delete("/people/Zoë Quillfeather")
    client.get("/search?person=Zoë Quillfeather")

    log = user.get("/audit")["results"][::-1]
    assert [(e["actor"].split(":")[0], e["action"], e["outcome"], e["subjects"]) for e in log] == [
        ("edit desk", "search", "ok", [zoe]),
        ("edit desk", "teach", "ok", [zoe]),
        ("edit desk", "confirm", "ok", [zoe]),
        ("edit desk", "export", "ok", [video]),
        ("shell", "search", "ok", [zoe]),
        ("shell", "export", "ok", [zoe]),
        ("admin desk", "erase", "ok", [zoe]),
        ("admin desk", "search", "404", []),
    ]
    assert_no_trace(context, settings)
    assert user.get("/audit", subject=zoe, action="search", since="2020-01-01")["total"] == 2
    assert json.loads(shell("audit", "--action", "erase", "--json").stdout) == log[-2]


def test_a_stranger_cannot_write_to_the_log(client, key_for):
    admin = key_for("admin")
    client.get("/search?person=Jim")
    client.post("/session", headers={"Authorization": "Bearer guess"})

    assert client.get("/audit", headers=admin).json()["total"] == 0
