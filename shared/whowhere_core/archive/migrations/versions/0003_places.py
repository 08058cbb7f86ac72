"""Places, their examples and credits."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "places",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("folded", sa.Text(), nullable=True),
        sa.Column("taught_as", sa.Text(), nullable=True),
        sa.Column("collection", sa.Text(), nullable=True),
        sa.Column("merged_into", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["merged_into"], ["places.id"], name=op.f("fk_places_merged_into"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_places")),
    )
    op.create_index(op.f("ix_places_folded"), "places", ["folded"], unique=False)
    op.create_index(op.f("ix_places_merged_into"), "places", ["merged_into"], unique=False)
    op.create_table(
        "credits_examples",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=True),
        sa.Column("video_id", sa.Text(), nullable=True),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.Column("time_ms", sa.Integer(), nullable=True),
        sa.Column("filename", sa.Text(), nullable=True),
        sa.Column("view", sa.Text(), nullable=True),
        sa.Column("picture", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["video_id"],
            ["videos.id"],
            name=op.f("fk_credits_examples_video_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_credits_examples")),
    )
    op.create_index(
        op.f("ix_credits_examples_video_id"), "credits_examples", ["video_id"], unique=False
    )
    op.create_table(
        "place_examples",
        sa.Column("place_id", sa.Text(), nullable=False),
        sa.Column("video_id", sa.Text(), nullable=True),
        sa.Column("decision_id", sa.Integer(), nullable=True),
        sa.Column("rejected", sa.Boolean(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.Column("time_ms", sa.Integer(), nullable=True),
        sa.Column("filename", sa.Text(), nullable=True),
        sa.Column("view", sa.Text(), nullable=True),
        sa.Column("picture", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["decision_id"],
            ["decisions.id"],
            name=op.f("fk_place_examples_decision_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["place_id"], ["places.id"], name=op.f("fk_place_examples_place_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name=op.f("fk_place_examples_video_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_place_examples")),
    )
    op.create_index(
        op.f("ix_place_examples_decision_id"), "place_examples", ["decision_id"], unique=False
    )
    op.create_index(
        op.f("ix_place_examples_place_id"), "place_examples", ["place_id"], unique=False
    )
    op.create_index(
        op.f("ix_place_examples_video_id"), "place_examples", ["video_id"], unique=False
    )
    op.create_table(
        "place_results",
        sa.Column("video_id", sa.Text(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("shot_count", sa.Integer(), nullable=False),
        sa.Column("named", sa.JSON(), nullable=False),
        sa.Column("groups", sa.JSON(), nullable=False),
        sa.Column("repeats", sa.JSON(), nullable=False),
        sa.Column("credits", sa.JSON(), nullable=False),
        sa.Column("strengths", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name=op.f("fk_place_results_video_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("video_id", name=op.f("pk_place_results")),
    )
    op.create_index(
        op.f("ix_place_results_video_id_token"),
        "place_results",
        ["video_id", "token"],
        unique=False,
    )
    op.create_table(
        "place_videos",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("video_id", sa.Text(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=True),
        sa.Column("layout", sa.LargeBinary(), nullable=False),
        sa.Column("ends", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name=op.f("fk_place_videos_video_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_place_videos")),
        sa.UniqueConstraint("video_id", name=op.f("uq_place_videos_video_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_place_videos_collection_key"), "place_videos", ["collection", "key"], unique=False
    )
    op.create_table(
        "place_descriptors",
        sa.Column(
            "id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("video_key", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["video_key"],
            ["place_videos.key"],
            name=op.f("fk_place_descriptors_video_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_place_descriptors")),
    )
    op.create_index(
        op.f("ix_place_descriptors_video_key"), "place_descriptors", ["video_key"], unique=False
    )
    op.create_table(
        "place_scenes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("video_key", sa.Integer(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=True),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("time_ms", sa.Integer(), nullable=False),
        sa.Column("place_id", sa.Text(), nullable=True),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("summary", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["place_id"], ["places.id"], name=op.f("fk_place_scenes_place_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["video_key"],
            ["place_videos.key"],
            name=op.f("fk_place_scenes_video_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_place_scenes")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_place_scenes_collection_id"), "place_scenes", ["collection", "id"], unique=False
    )
    op.create_index(op.f("ix_place_scenes_place_id"), "place_scenes", ["place_id"], unique=False)
    op.create_index(op.f("ix_place_scenes_video_key"), "place_scenes", ["video_key"], unique=False)
    op.create_table(
        "place_segments",
        sa.Column("video_key", sa.Integer(), nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("view_count", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["video_key"],
            ["place_videos.key"],
            name=op.f("fk_place_segments_video_key"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("video_key", "method", name=op.f("pk_place_segments")),
    )
    op.create_table(
        "place_widenings",
        sa.Column("descriptor_id", sa.BigInteger(), nullable=False),
        sa.Column("place_id", sa.Text(), nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["descriptor_id"],
            ["place_descriptors.id"],
            name=op.f("fk_place_widenings_descriptor_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["place_id"],
            ["places.id"],
            name=op.f("fk_place_widenings_place_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("descriptor_id", "place_id", name=op.f("pk_place_widenings")),
    )
    op.create_index(
        op.f("ix_place_widenings_place_id"), "place_widenings", ["place_id"], unique=False
    )
