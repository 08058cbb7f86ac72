"""How often a stranger is taken for a named person, and how often the person is found.

python -m benchmarks.false_matches FOLDER

FOLDER holds a folder of photographs for each person, as Labeled Faces in the Wild does. The face
nearest the middle of each photograph is taken to be theirs.
"""

from math import dist
from pathlib import Path

import click
import numpy as np
from scipy.stats import norm

from whowhere.engine import Engine
from whowhere_core.people.dividing import CLEAR
from whowhere_core.people.likeness import NAMING, SAME_FACE, average, calibration, model_name
from whowhere_core.settings import Profile


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    engine, albums, model = Engine(Profile.STANDARD), [], ""
    for album in sorted(path for path in folder.iterdir() if path.is_dir()):
        albums.append(vectors := [])
        for photograph in sorted(album.iterdir()):
            faces = engine.find_faces(photograph.read_bytes())
            face = min(faces, key=lambda face: dist(face.box.centre, (0.5, 0.5)), default=None)
            if face and face.quality >= CLEAR:
                vectors.append(face.embedding)
                model = model_name("face", face.model, face.embedding)
    faces = np.array([vector for album in albums for vector in album])
    owners = np.repeat(np.arange(len(albums)), [len(album) for album in albums])
    print(f"{len(faces)} clear faces of {len(albums)} people, as {model}")

    pairs = np.triu_indices(len(faces), 1)
    report("One photograph", model, (faces @ faces.T)[pairs], (owners[:, None] == owners)[pairs])
    taught = [number for number, album in enumerate(albums) if len(album) > 4]
    if taught:
        templates = np.array([average(albums[number][:4]) for number in taught])
        unused = np.concatenate([np.arange(len(a)) >= 4 * (len(a) > 4) for a in albums])
        same = np.array(taught)[:, None] == owners[unused]
        report("Four examples", model, (templates @ faces[unused].T).ravel(), same.ravel())


def report(title, model, cosines, same) -> None:
    own, others, scale = cosines[same], cosines[~same], calibration(model)
    print(f"\n{title}")
    for label, values in (("one person", own), ("strangers", others)):
        print(f"  {label}: {len(values)} pairs, cosine {values.mean():.3f} ± {values.std():.3f}")
    thresholds = {"for a pair": SAME_FACE} | {
        f"among {count:,}": scale.least_cosine(NAMING, count) for count in (10**4, 10**5, 10**6)
    }
    print(f"  {'threshold':16} cosine  found  false matches  rate by a normal fit")
    for label, least in thresholds.items():
        fitted = norm.sf(least, others.mean(), others.std())
        found, false = np.mean(own >= least), np.sum(others >= least)
        print(f"  {label:16} {least:6.3f} {found:6.3f} {false:14} {fitted:21.1e}")
    # The sample's own odds take the place of the archive's.
    odds = scale.log_odds(cosines, 10**4) + np.log(10**4 * len(own) / len(others))
    chances = 1 / (1 + np.exp(-odds))
    print(f"  {'probability':16} pairs  mean   share that are one person")
    for low, high in ((0, 0.01), (0.01, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 0.99), (0.99, 1.01)):
        if (inside := (low <= chances) & (chances < high)).any():
            stated, true = chances[inside].mean(), same[inside].mean()
            print(f"  {low:4} to {min(high, 1):<6} {inside.sum():7}  {stated:.3f}  {true:.3f}")


if __name__ == "__main__":
    main()
