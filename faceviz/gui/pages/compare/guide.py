"""How to read the Compare page."""

from faceviz.engine.methods.free_parts.rules import RULES

_OTHER_RULES = " ".join(f"{rule.name}, the {rule.title}, {rule.note}." for rule in RULES.values() if rule.note)

GUIDE = f"""
<p><b>The headline</b> is the verdict of the most reliable method at these poses. Strangers who share a flaw, a room
or a look also score high, so <i>same</i> is withheld unless enough is left without those. V shows that evidence.</p>
<p>The probe's face is cut into overlapping patches. Each coloured cell is the centre of one.
Where a patch lies plays no part in the score.</p>
<p><b>Patch posterior P.</b> Blue patches fit the gallery's person, the client, better than they fit the world model
(UBM) of people in general.</p>
<p><b>Pose weight δ.</b> Yellow patches could also occur in the gallery's pose. Dark ones occur only in the probe's.
δ does not depend on who is in the gallery.</p>
<p><b>GM, AM and WIAM.</b> GM is the geometric mean of the posteriors, so a few very bad patches sink it. AM is their
arithmetic mean, which forgives those. WIAM, the world intersection arithmetic mean, weights that mean by δ.</p>
<p><b>What δ changes.</b> Green patches raise the score from AM to WIAM: they are good and gain weight, or bad and lose
it. Brown ones lower it. The cells add up to WIAM − AM exactly.</p>
<p><b>The strips.</b> The marker is this pair, over the scores of reference pairs as far apart in pose. Over the blue
bar the verdict is <i>same</i>, and over the red bar <i>different</i>; at most 5% of the other sort of pair land there.
Between them it leans to the side that its likelihood ratio favours. Impostors' scores rise from GM to WIAM too, so two
rules' raw scores cannot be compared.</p>
<p><b>Details</b> adds the other rules. {_OTHER_RULES}
An error bar is one standard deviation under landmark jitter. On rendered heads, <i>Visibility</i> shows how well
the gallery's view really shows each patch, which δ follows only loosely.</p>
<table cellspacing="4">
<tr><td><b>On a map</b></td><td>Hover for numbers, click to inspect, drag to select. The wheel zooms, and 0 shows all.
Arrows move, Esc clears, the delete key masks the selection. Hold H to see the face.</td></tr>
<tr><td><b>On a photo&nbsp;</b></td><td>Drag a point, or choose it with 1 to 5 and use the arrows. The wheel zooms.
Drop or paste another photo.</td></tr>
<tr><td><b>Anywhere</b></td><td>A double click or F4 fills the window with a panel, and Esc comes back.</td></tr>
</table>
"""
