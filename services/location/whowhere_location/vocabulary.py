"""Makes `vocabulary.npy`: `python -m whowhere_location.vocabulary`.

The paper learns its words from the archive. Workers must agree on them before there is one, so
these come from drawn "dead leaves" pictures, whose edges and corners are much like a photograph's.
"""

import cv2
import numpy as np
from scipy.cluster.vq import kmeans2

from whowhere_core.values import Pixels
from whowhere_location.backdrop import Backdrop
from whowhere_location.words import VOCABULARY_FILE, halves, local_features


def dead_leaves(random: np.random.Generator) -> Pixels:
    """Discs and tilted boxes of all sizes, each hiding those before it."""
    picture = np.zeros((270, 480, 3), np.uint8)
    for size in np.minimum(3 / random.random(1500) ** 0.75, 150):
        x, y = random.random(2) * (480, 270)
        colour = (random.uniform(20, 220) + random.normal(0, 20, 3)).tolist()
        if random.random() < 0.3:
            cv2.circle(picture, (int(x), int(y)), int(size), colour, -1, cv2.LINE_AA)
        else:
            sides = size * random.uniform(0.3, 3), size * random.uniform(0.3, 3)
            corners = cv2.boxPoints(((x, y), sides, random.normal(0, 15)))
            cv2.fillConvexPoly(picture, corners.astype(np.int32), colour, cv2.LINE_AA)
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), random.uniform(0.6, 2)))


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    features = [local_features(Backdrop(dead_leaves(generator), [])) for _ in range(60)]
    centres = [
        kmeans2(half, 256, iter=15, minit="points", rng=generator)[0]
        for half in halves(np.concatenate(features))
    ]
    np.save(VOCABULARY_FILE, np.array(centres, np.float16))
