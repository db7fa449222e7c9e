"""The page's help."""

GUIDE = """
<p>A study measures each method's equal error rate (EER) on your data, at each pose. It has three steps.</p>
<p><b>Data.</b> The table counts each person's usable photos at each pose; a red cell with <i>!</i> also holds one that
is not used. Select cells, a person or a pose to narrow the sheet. The sheet shows the crops that the methods see:
in a good one the eyes are level and the face fills the frame. Choose a crop to drag its points, set its yaw or leave
it out. In the photo, keys 1 to 5 choose a point and the arrows move it. Your files are never changed.</p>
<p><b>Train</b> is optional. It makes a model from the whole set, for the other pages or for another set. Each curve is
one run of EM, and has converged when it levels off. The settings here apply to Evaluate too.</p>
<p><b>Evaluate</b> splits the people, trains on one part and tests on the other, so that nobody is on both sides.
<i>Protocol</i> is the split, and the <i>seed</i> draws it. <i>IGM's oracle</i> is a second photo of the client at the
probe's pose; taken from the probe itself it is leaky, since IGM has then seen the answer. Choose a <i>model</i> to
test it as it is, in place of training one in each fold.</p>
<p><b>Results.</b> Click a point of the curve for its scores, the scores for their trials, and a trial to take it apart
on the other pages. After a correction or a change of settings, the results are marked as out of date until you
evaluate again. A double click makes any panel fill the page, and Esc comes back.</p>
<p><b>Runs</b> keeps each evaluation: overlay them, or sweep a setting. <b>Grouping</b> pools left and right, sets the
bands of yaw, and splits the errors by a column of the manifest.</p>
"""
