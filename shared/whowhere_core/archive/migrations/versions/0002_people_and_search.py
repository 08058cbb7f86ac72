"""People and search."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "appearances",
        sa.Column(
            "id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("part_id", sa.BigInteger(), nullable=False),
        sa.Column("shot", sa.Integer(), nullable=False),
        sa.Column("start_ms", sa.Integer(), nullable=False),
        sa.Column("end_ms", sa.Integer(), nullable=False),
        sa.Column("speaking", sa.Double(), nullable=True),
        sa.Column("fit", sa.Double(), nullable=False),
        sa.Column("linked_by", sa.Text(), nullable=True),
        sa.Column("track", sa.Text(), nullable=True),
        sa.Column("portrait_url", sa.Text(), nullable=True),
        sa.Column("box_json", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_appearances"),
    )
    op.create_index("ix_appearances_part_id", "appearances", ["part_id"], unique=False)
    op.create_table(
        "decisions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject_id", sa.Text(), nullable=False),
        sa.Column("other_id", sa.Text(), nullable=True),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_decisions"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_decisions_other_id", "decisions", ["other_id"], unique=False)
    op.create_index("ix_decisions_subject_id", "decisions", ["subject_id"], unique=False)
    op.create_table(
        "erasures",
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("merged_ids", sa.JSON(), nullable=False),
        sa.Column("erased_at", sa.DateTime(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("digests", sa.JSON(), nullable=False),
        sa.Column("namesakes", sa.JSON(), nullable=False),
        sa.Column("pending", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("person_id", name="pk_erasures"),
    )
    op.create_table(
        "index_steps",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_index_steps"),
    )
    op.create_table(
        "indexed_videos",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("video_id", sa.Text(), nullable=False),
        sa.Column("change", sa.BigInteger(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("external_ids", sa.JSON(), nullable=False),
        sa.Column("step", sa.Integer(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=True),
        sa.Column("shot_count", sa.Integer(), nullable=False),
        sa.Column("protected_shots", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_indexed_videos"),
        sa.UniqueConstraint("video_id", name="uq_indexed_videos_video_id"),
    )
    op.create_index("ix_indexed_videos_change", "indexed_videos", ["change"], unique=False)
    op.create_index("ix_indexed_videos_step", "indexed_videos", ["step"], unique=False)
    op.create_table(
        "people",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("merged_into", sa.Integer(), nullable=True),
        sa.Column("absorbed_by", sa.Integer(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("folded", sa.Text(), nullable=True),
        sa.Column("role", sa.Text(), nullable=True),
        sa.Column("authority_id", sa.Text(), nullable=True),
        sa.Column("collection", sa.Text(), nullable=True),
        sa.Column("confirmed", sa.Boolean(), nullable=False),
        sa.Column("listed", sa.Boolean(), nullable=False),
        sa.Column("screen_ms", sa.BigInteger(), nullable=False),
        sa.Column("speaking_ms", sa.BigInteger(), nullable=False),
        sa.Column("video_count", sa.Integer(), nullable=False),
        sa.Column("portrait_url", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["absorbed_by"], ["people.key"], name="fk_people_absorbed_by", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["merged_into"], ["people.key"], name="fk_people_merged_into", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_people"),
        sa.UniqueConstraint("id", name="uq_people_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_people_absorbed_by", "people", ["absorbed_by"], unique=False)
    op.create_index("ix_people_authority_id", "people", ["authority_id"], unique=False)
    op.create_index("ix_people_folded", "people", ["folded"], unique=False)
    op.create_index("ix_people_merged_into", "people", ["merged_into"], unique=False)
    op.create_index("ix_people_screen_ms", "people", ["screen_ms"], unique=False)
    op.create_table(
        "shot_words",
        sa.Column("word", sa.Text(), nullable=False),
        sa.Column("shot_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("word", "shot_id", name="pk_shot_words"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_shot_words_shot_id", "shot_words", ["shot_id"], unique=False)
    op.create_table(
        "shots",
        sa.Column(
            "id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("start_ms", sa.Integer(), nullable=False),
        sa.Column("end_ms", sa.Integer(), nullable=False),
        sa.Column("picture", sa.Text(), nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_shots"),
    )
    op.create_table(
        "templates",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("person_key", sa.Integer(), nullable=False),
        sa.Column("step", sa.Integer(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=True),
        sa.Column("model", sa.Text(), nullable=True),
        sa.Column("vector", sa.LargeBinary(), nullable=True),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("taught", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_templates"),
    )
    op.create_index("ix_templates_person_key", "templates", ["person_key"], unique=False)
    op.create_index("ix_templates_step", "templates", ["step"], unique=False)
    op.create_table(
        "erased_faces",
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("video_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time_ms", sa.Integer(), nullable=False),
        sa.Column("box_json", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["person_id"],
            ["erasures.person_id"],
            name="fk_erased_faces_person_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_erased_faces"),
    )
    op.create_index("ix_erased_faces_person_id", "erased_faces", ["person_id"], unique=False)
    op.create_index("ix_erased_faces_video_id", "erased_faces", ["video_id"], unique=False)
    op.create_table(
        "erased_texts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("video_id", sa.Text(), nullable=False),
        sa.Column("start_ms", sa.Integer(), nullable=False),
        sa.Column("end_ms", sa.Integer(), nullable=False),
        sa.Column("box_json", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name="fk_erased_texts_video_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_erased_texts"),
    )
    op.create_index("ix_erased_texts_video_id", "erased_texts", ["video_id"], unique=False)
    op.create_table(
        "face_examples",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("person_key", sa.Integer(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=True),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.Column("filename", sa.Text(), nullable=True),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("picture", sa.LargeBinary(), nullable=False),
        sa.Column("box_json", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["person_key"], ["people.key"], name="fk_face_examples_person_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_face_examples"),
    )
    op.create_index("ix_face_examples_person_key", "face_examples", ["person_key"], unique=False)
    op.create_table(
        "given_names",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("person_key", sa.Integer(), nullable=False),
        sa.Column("decision_id", sa.Integer(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["decision_id"], ["decisions.id"], name="fk_given_names_decision_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["person_key"], ["people.key"], name="fk_given_names_person_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_given_names"),
    )
    op.create_index("ix_given_names_decision_id", "given_names", ["decision_id"], unique=False)
    op.create_index("ix_given_names_folded", "given_names", ["folded"], unique=False)
    op.create_index("ix_given_names_person_key", "given_names", ["person_key"], unique=False)
    op.create_table(
        "marks",
        sa.Column("decision_id", sa.Integer(), nullable=False),
        sa.Column("video_id", sa.Text(), nullable=False),
        sa.Column("person_key", sa.Integer(), nullable=False),
        sa.Column("is_them", sa.Boolean(), nullable=False),
        sa.Column("whole", sa.Boolean(), nullable=False),
        sa.Column("against_caption", sa.Boolean(), nullable=False),
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time_ms", sa.Integer(), nullable=False),
        sa.Column("box_json", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["decision_id"], ["decisions.id"], name="fk_marks_decision_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["person_key"], ["people.key"], name="fk_marks_person_key", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name="fk_marks_video_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_marks"),
    )
    op.create_index("ix_marks_decision_id", "marks", ["decision_id"], unique=False)
    op.create_index("ix_marks_person_key", "marks", ["person_key"], unique=False)
    op.create_index("ix_marks_video_id", "marks", ["video_id"], unique=False)
    op.create_table(
        "parts",
        sa.Column(
            "id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("step", sa.Integer(), nullable=False),
        sa.Column("local_id", sa.Text(), nullable=False),
        sa.Column("time_ms", sa.Integer(), nullable=False),
        sa.Column("portrait_url", sa.Text(), nullable=True),
        sa.Column("screen_ms", sa.Integer(), nullable=False),
        sa.Column("speaking_ms", sa.Integer(), nullable=False),
        sa.Column("speech", sa.JSON(), nullable=False),
        sa.Column("caption", sa.Text(), nullable=True),
        sa.Column("role", sa.Text(), nullable=True),
        sa.Column("authority_id", sa.Text(), nullable=True),
        sa.Column("caption_confidence", sa.Double(), nullable=True),
        sa.Column("model", sa.Text(), nullable=True),
        sa.Column("vector", sa.LargeBinary(), nullable=True),
        sa.Column("weak", sa.Boolean(), nullable=False),
        sa.Column("shadow", sa.Boolean(), nullable=False),
        sa.Column("voice_model", sa.Text(), nullable=True),
        sa.Column("voice", sa.LargeBinary(), nullable=True),
        sa.Column("pinned_key", sa.Integer(), nullable=True),
        sa.Column("rejected_keys", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("rivals", sa.JSON(), nullable=False),
        sa.Column("home_key", sa.Integer(), nullable=True),
        sa.Column("person_key", sa.Integer(), nullable=True),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("linked_by", sa.Text(), nullable=True),
        sa.Column("suggested_key", sa.Integer(), nullable=True),
        sa.Column("suggested_confidence", sa.Double(), nullable=False),
        sa.Column("box_json", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["home_key"], ["people.key"], name="fk_parts_home_key", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_parts"),
    )
    op.create_index("ix_parts_home_key", "parts", ["home_key"], unique=False)
    op.create_index("ix_parts_person_key", "parts", ["person_key"], unique=False)
    op.create_index("ix_parts_step", "parts", ["step"], unique=False)
    op.create_index("ix_parts_suggested_key", "parts", ["suggested_key"], unique=False)
    op.create_table(
        "protections",
        sa.Column("decision_id", sa.Integer(), nullable=False),
        sa.Column("video_id", sa.Text(), nullable=False),
        sa.Column("start_ms", sa.Integer(), nullable=False),
        sa.Column("end_ms", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["decision_id"], ["decisions.id"], name="fk_protections_decision_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name="fk_protections_video_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("decision_id", name="pk_protections"),
    )
    op.create_index("ix_protections_video_id", "protections", ["video_id"], unique=False)
    op.create_table(
        "resolutions",
        sa.Column("video_key", sa.Integer(), nullable=False),
        sa.Column("document", sa.LargeBinary(), nullable=False),
        sa.Column("vectors", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["video_key"], ["indexed_videos.key"], name="fk_resolutions_video_key"
        ),
        sa.PrimaryKeyConstraint("video_key", name="pk_resolutions"),
    )
