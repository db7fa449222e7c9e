"""The lessons' terms, each with one line, and the links to them in rich text.

A built-in lesson defines a term where it first uses it: in italics or, for an abbreviation, in brackets.
"""

import re

# In the order of the course. The lines are plain text.
GLOSSARY = {
    "face verification": "Deciding whether two photos show the same person.",
    "gallery": "The photo on file, which a new photo is compared with.",
    "probe": "The new photo, which is checked against the gallery.",
    "score": "A method's number for a pair of photos: the higher, the more alike.",
    "rendered": "Drawn by the computer from a 3-D shape. A rendered head is nobody's.",
    "client": "The person in the gallery; also the model of that person's patches.",
    "genuine": "Of a pair or a probe: showing the gallery's own person.",
    "impostor": "Of a pair or a probe: showing someone other than the gallery's person.",
    "score distribution": "How the scores of many pairs of one kind are spread.",
    "threshold": "The least score at which a pair is accepted as one person.",
    "false accept": "An impostor pair that is accepted.",
    "false reject": "A genuine pair that is rejected.",
    "FAR": "False accept rate: the share of impostor pairs that are accepted.",
    "FRR": "False reject rate: the share of genuine pairs that are rejected.",
    "EER": "Equal error rate: the FAR and FRR at the threshold where they are equal.",
    "DET": "Detection error trade-off: the curve of FRR against FAR, over all thresholds.",
    "patch": "A small square cut from a face.",
    "stride": "The distance in pixels from one patch to the next.",
    "DCT": "Discrete cosine transform: a patch as a weighted sum of fixed patterns, coarse to fine.",
    "coefficient": "The weight of one DCT pattern in a patch.",
    "world model": "A mixture fitted to many people's patches, which stands for anyone.",
    "UBM": "Universal background model: another name for the world model.",
    "density": "How thickly a model expects points to fall at a place. It adds up to 1 over all places.",
    "mixture": "A density that is a weighted sum of Gaussian bells.",
    "component": "One of the Gaussians of a mixture.",
    "EM": "Expectation-maximisation: guess what is hidden (E), refit the model to the guesses (M), and repeat.",
    "MAP": "Maximum a posteriori adaptation: the world model, moved towards one person's patches.",
    "adaptation coefficient": "α: how far, from 0 to 1, a component moves from the world's to the client's patches.",
    "relevance factor": "r: the number of patches that moves a component half way.",
    "posterior": "P: a patch's vote, from 0 to 1, that it comes from the client and not from the world.",
    "pose": "The way that a head faces, relative to the camera.",
    "δ": "Pose weight: how readily, from 0 to 1, a probe's patch could occur on any face in the gallery's pose.",
    "yaw": "A head's turn to the left or right: 0° is frontal, and 90° a profile.",
    "true visibility": "How much of a probe's patch the gallery's view shows, from a rendered head's shape.",
    "GM": "Geometric mean of the patches' posteriors. The score is its logarithm.",
    "AM": "Arithmetic mean of the patches' posteriors. The score is its logarithm.",
    "WIAM": "World intersection arithmetic mean: AM with each posterior weighted by δ. The score is its logarithm.",
    "Bayesian face": "The older method, which judges a pair by the difference of its two faces alone.",
    "Joint Bayesian": "The log of how much likelier a pair is as one person than as two, by both faces together.",
    "identity": "μ: the part of a face's numbers that all photos of the person share.",
    "variation": "ε: the part of a face's numbers that changes from photo to photo.",
    "prior": "What a model expects of faces before it sees any: a Gaussian each for identity and variation.",
    "covariance": "A matrix that says how widely, and in which directions, a Gaussian spreads.",
    "Mahalanobis distance": "A distance that weighs each direction differently.",
    "scatter": "The covariance of a sample, as measured.",
    "likelihood": "The density that a model gives to the data: the higher, the better it fits.",
    "LFW": "Labeled Faces in the Wild: a public set of news photos, on which methods are compared.",
    "hit rate": "The share of genuine pairs that are accepted: 1 − FRR.",
    "Fisher vector": "How a face's patches pull on each component of a world model, as a fixed list of numbers.",
    "responsibility": "γ: one component's share of a patch. The shares add up to 1.",
    "SIFT": "Scale-invariant feature transform: a patch described by the directions of its edges.",
    "PCA": "Principal component analysis: keeping only the directions in which the data vary most.",
    "cross-pose": "Joint Bayesian over all poses, after each pose's average face is taken away.",
    "discount": "What is taken off a score for the likeness that strangers share too, such as a room or a flaw.",
    "network": "A function with many learned weights, trained to give one person's photos like numbers.",
    "embedding": "The numbers that a network gives a face.",
    "fusion": "A score that adds up those of two methods, which err on different pairs.",
}
# A link's address is this and the term.
SCHEME = "glossary:"


def _spellings(term: str) -> str:
    """A pattern for the term and its plural. A word may start a sentence; an abbreviation or a symbol has one case."""
    if term.isupper() or len(term) == 1:
        return term
    return f"[{term[0]}{term[0].upper()}]" + (f"{term[1:-1]}(?:y|ies)" if term.endswith("y") else f"{term[1:]}(?:e?s)?")


# The longest first, so that a score distribution is not taken for a score.
_TERMS = sorted(GLOSSARY, key=len, reverse=True)
_EITHER = "|".join(f"({_spellings(term)})" for term in _TERMS)
# Links, tags and PCA's name are matched too, so that nothing inside them is.
_FOUND = re.compile(rf"<a\b.*?</a>|<[^>]*>|principal component|\b(?:{_EITHER})\b", re.S)
_BLOCK_COLOUR = re.compile(r'<(?:p|li|ul|ol|div|td)\b[^>]*[" ;](color: ?[^;"]+)')


def terms_in(rich: str) -> list[str]:
    """The terms in a rich text, in the order of their first use."""
    return list(dict.fromkeys(_TERMS[match.lastindex - 1] for match in _FOUND.finditer(rich) if match.lastindex))


def link_terms(rich: str) -> str:
    """Rich text, already escaped, with the first use of each term as a dotted link in its paragraph's colour."""
    linked: set[str] = set()

    def link(match: re.Match[str]) -> str:
        if not match.lastindex or (term := _TERMS[match.lastindex - 1]) in linked:
            return match[0]
        linked.add(term)
        # Qt's links cannot inherit a colour.
        style = "; ".join(["text-underline-style: dotted", *_BLOCK_COLOUR.findall(rich, 0, match.start())[-1:]])
        return f'<a href="{SCHEME}{term}" style="{style}">{match[0]}</a>'

    return _FOUND.sub(link, rich)
