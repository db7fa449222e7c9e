"""How to read the Compare page."""

GUIDE = """
<p>The probe's face is cut into overlapping patches. Each coloured cell is the centre of one.
Where a patch lies plays no part in the score.</p>
<p><b>Posterior.</b> Blue patches fit the gallery's person, the client, better than they fit people in general.</p>
<p><b>δ.</b> Yellow patches could also occur in the gallery's pose. Dark ones occur only in the probe's,
so WIAM discounts them. δ does not depend on who is in the gallery.</p>
<p><b>Share.</b> How much of the chosen rule's score each patch makes up. Click a rule to choose it.</p>
<p><b>Scores.</b> The marker is this pair, over the scores of reference pairs as far apart in pose.
Above the blue bar the verdict is <i>same</i>, and above the red bar <i>different</i>. At most 5% of the
reference pairs of the other sort land there. Two rules' raw scores cannot be compared. The error bar is one standard
deviation to each side, when the points of the faces are jittered as a finder's would be.</p>
<p><b>As published, or tuned.</b> The tuned preset runs the same rules with a wider crop, a mirrored gallery, world
models adapted from a common one, and scores T-normalised against other people.</p>
<p><b>Truth.</b> On rendered heads it shows, in δ's colours, how well the gallery's view really shows each patch.
δ guesses that from texture alone, and the rank correlation says how well: 1 is perfect, and 0 is chance.
It agrees only loosely, so δ is no map of what the gallery can see.</p>
<p><b>The rules.</b> GM is the geometric mean of the posteriors, so a few very bad patches sink it. AM is their
arithmetic mean. WIAM, the world intersection arithmetic mean, weights that mean by δ. WUGM, the world union
geometric mean, mixes the probe pose's world into both sides. IGM, the intersecting geometric mean, is an oracle:
it needs a second photo of the client, at the probe's pose. Joint Bayesian and Cross-pose use no patches:
click one to see it taken apart.</p>
<table cellspacing="4">
<tr><td><b>On a map</b></td><td>Hover to inspect, click to pin, drag to select. Arrows move, Esc clears,
Del paints the selection out or in. Hold H to see the face.</td></tr>
<tr><td><b>On a photo&nbsp;</b></td><td>Drag a point, or choose it with 1 to 5 and use the arrows. The wheel zooms,
and a double click shows the whole photo. Drop or paste another.</td></tr>
<tr><td><b>On the strip</b></td><td>+ adds photos of the gallery's person, and the client adapts to all of them.
Click one to show it; − removes the one that is showing.</td></tr>
</table>
"""
