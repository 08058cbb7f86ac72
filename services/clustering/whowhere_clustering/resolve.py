"""Evidence in, identification out."""

from collections import defaultdict

from whowhere_clustering.captions import claim_captions
from whowhere_clustering.cast import assemble
from whowhere_clustering.faces import cluster_faces
from whowhere_clustering.lips import Overlap, against_rivals, measure_overlaps
from whowhere_clustering.mapping import map_faces_to_speakers, weigh_by_presence
from whowhere_clustering.odds import probability
from whowhere_clustering.report import report
from whowhere_clustering.settings import ClusteringSettings
from whowhere_clustering.spellings import spell_names
from whowhere_clustering.unseen import Unseen
from whowhere_clustering.voices import chance_of_talking, give_voices
from whowhere_core.evidence.document import Evidence
from whowhere_core.identification import Identification
from whowhere_core.namelist import load_name_list


def resolve(evidence: Evidence, settings: ClusteringSettings | None = None) -> Identification:
    settings = settings or ClusteringSettings()
    tracks, turns = evidence.face_tracks or [], evidence.speech_turns or []
    names = spell_names(evidence.captions or (), evidence.mentions or (), load_name_list())
    overlaps = measure_overlaps(evidence)
    by_lips = against_rivals(overlaps, (overlap.score for overlap in overlaps))
    claims = claim_captions(evidence, overlaps, by_lips)
    if evidence.face_tracks is None:
        unseen = Unseen(evidence, [(names[claim.caption.name], claim) for claim in claims])
        return report(evidence, unseen.cast(evidence.shots), {}, [])
    named_claims = [(names[claim.caption.name].text, claim) for claim in claims]
    clusters, is_optimal = cluster_faces(tracks, overlaps, named_claims, settings)

    # Knowing who each face is, ask again whose each voice is, who is talking, and who is captioned.
    cluster_of = {track.id: at for at, cluster in enumerate(clusters) for track in cluster.tracks}
    links = map_faces_to_speakers(cluster_of, overlaps, claims)
    voicing = give_voices(
        weigh_by_presence(links, cluster_of, overlaps, turns), turns, overlaps, cluster_of
    )
    talking = chance_of_talking(overlaps, voicing, cluster_of)
    claims = claim_captions(evidence, overlaps, talking)
    members = assemble(clusters, turns, voicing, [(names[c.caption.name], c) for c in claims])

    warnings = (
        []
        if is_optimal
        else ["Clustering stopped at its time limit, with a good answer that may not be the best."]
    )
    return report(evidence, members, _speaking(overlaps, talking), warnings)


def _speaking(overlaps: list[Overlap], talking: list[float]) -> dict[str, float]:
    """For each track, the chance that it speaks a phrase, or most of the speech over it."""
    chances = defaultdict(list)
    for overlap, odds in zip(overlaps, talking, strict=True):
        chances[overlap.track.id].append((probability(odds), overlap.span.duration_ms))
    speaking = {}
    for track_id, parts in chances.items():
        needed_ms = left_ms = min(1500, 0.6 * sum(ms for _, ms in parts))
        speaking[track_id] = 0.0
        for chance, duration_ms in sorted(parts, reverse=True):
            speaking[track_id] += chance * min(duration_ms, left_ms) / needed_ms
            left_ms -= min(duration_ms, left_ms)
    return speaking
