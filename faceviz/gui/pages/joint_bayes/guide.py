"""How to read the Joint Bayesian page."""

from faceviz.engine.methods.registry import systems

_OTHER_SYSTEMS = "".join(f"<p><b>{each.title}</b> {each.note}.</p>" for each in systems().values() if each.note)

GUIDE = f"""
<p>Joint Bayesian (Chen et al., <i>Bayesian Face Revisited</i>) takes a face to be an <b>identity</b> plus a
<b>variation</b> that belongs to this photo alone. Its score is a log-likelihood ratio: how much better one shared
identity explains both faces than two separate ones. That raw ratio is overconfident, so the verdict follows
<i>log10 LR</i>, the ratio as calibrated on reference pairs.</p>
<p><b>By term.</b> <i>a</i> is the gallery and <i>b</i> the probe, each less the average face. The matrix <i>A</i>
weighs each face alone, so each pays for being unusual. The matrix <i>G</i> weighs one against the other, and pays back
where they are unusual in the same way. The constant is the same for every pair. The sum ends over the scores of
reference pairs as far apart in pose: over the blue bar the verdict is <i>same</i>, over the red one
<i>different</i>.</p>
<p><b>By region.</b> Blue cells raise the score, and red cells lower it. They add up to the score up to a constant, so
even a genuine pair's cells can add up to less than zero. Hiding red ones need not raise the score. Hover or use the
arrows for a cell's number. The wheel zooms both maps, and holding H shows the faces.</p>
{_OTHER_SYSTEMS}
<p><b>Details</b> (D) adds the rest. <i>Eq. 10 of Chen et al.</i> regroups the terms as a distance, plus what no
distance can see. The error bar is the score's standard deviation under landmark jitter.</p>
<p><b>Components.</b> The most telling ones vary much between people and little within a person. Choose one to see the
pair as a dot: near the diagonal the faces agree, and agreement far from the centre counts for more. The ellipses hold
39% and 86% of pairs. <b>Discriminability by pose</b> shows which regions tell people apart as the probe turns.</p>
<p><b>Variants and baselines.</b> Each has its own threshold. The <i>EER</i> is its equal error rate on reference pairs
as far apart in pose.</p>
<p><b>Its limit.</b> The average face is that of the people it was trained on. Two strangers who share an age, a
look, a room and a camera can be accepted.</p>
"""
