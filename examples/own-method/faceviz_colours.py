"""A method of your own: compare two faces by the colour of each region.

Colour is a poor guide to identity, since the light changes it. It keeps the example short.
"""

import numpy as np

import faceviz

CROP = faceviz.Crop(96, 112, colour=True)


class Colours(faceviz.Method):
    # The key names the score in flags, tables and files. The title and the meaning are for people.
    key = "colours"
    title = "Colours"
    meaning = "by the colour of each region"
    crops = (CROP,)
    # It becomes --colours-cell, the keyword colours_cell, and a box on the Study page.
    settings = (faceviz.Setting("colours_cell", 8, "A region's side in pixels", least=2, most=16, title="Cell"),)
    # A cell with this share of the score gets the map's deepest colour.
    cell_reach = 0.01

    def train(self, data):
        """Learn the average face. A model file keeps these arrays, and the other methods get them as `trained`."""
        cell = data.settings.colours_cell
        faces = [mean_colours(face.crops[CROP], cell) for face in data.faces]
        return {"cell": cell, "average": np.mean(faces, axis=0)}

    def describe(self, trained, face):
        """How a face departs from the average one, (rows, columns, 3), at unit length."""
        departure = mean_colours(face.crops[CROP], int(trained["cell"])) - trained["average"]
        return departure / max(np.linalg.norm(departure), 1e-9)

    def score(self, trained, galleries, probe):
        """The cosine, averaged over the photos of the gallery's person."""
        return float(np.mean([np.sum(gallery * probe) for gallery in galleries]))

    def explain(self, trained, galleries, probe):
        """The score by region and by channel. Each product is shared equally between its two faces."""
        products = np.array(galleries) * probe / len(galleries)
        halves = products.sum(axis=-1) / 2
        by_channel = dict(zip(("Red", "Green", "Blue"), products.sum(axis=(0, 1, 2)), strict=True))
        return faceviz.Explanation(by_region=[*halves, halves.sum(axis=0)], terms=by_channel)

    def fingerprint(self):
        """A method that reads its weights from a file gives their digest here, so that no stale result is used."""
        return "1"


def mean_colours(crop, cell):
    """The mean colour (rows, columns, 3) of each region. If the cell does not divide the crop, some are larger."""
    bands = np.array_split(crop, len(crop) // cell)
    regions = [np.array_split(band, band.shape[1] // cell, axis=1) for band in bands]
    return np.array([[region.mean(axis=(0, 1)) for region in band] for band in regions])
