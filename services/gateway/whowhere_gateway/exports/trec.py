"""A TREC run: a search's ranking, for `trec_eval` and its kin."""

from whowhere_gateway.exports.material import Selection, one_word


def write(selection: Selection) -> str:
    """The topic is the selection's name. Shots are named as TRECVID does: `shot<video>_<n>`."""
    topic = one_word(selection.name)
    lines = []
    for rank, hit in enumerate(selection.hits, 1):
        video = one_word(hit.footage.external_id or hit.footage.video_id)
        # The tools sort by score and ignore the rank, so equal scores would be reordered.
        score = len(selection.hits) + 1 - rank
        lines.append(f"{topic} Q0 shot{video}_{(hit.shot or 0) + 1} {rank} {score} whowhere\n")
    return "".join(lines)
