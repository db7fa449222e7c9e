"""The page's help."""

GUIDE = """
<p>Joint Bayesian takes a face to be an <b>identity</b> plus a <b>variation</b> that belongs to this photo alone.
Its score is a log-likelihood ratio: how much better one shared identity explains both faces than two separate ones.
The same score is taken apart three times, and each time the parts add up exactly.</p>
<p><b>By term.</b> Each face pays for how far it is from the average face. The cross term pays back where the two
differ from the average in the same ways. <i>Eq. 10</i> regroups this as a distance, plus what no distance can see.
The error bar on the total is its standard deviation when both faces' points are moved a little at random.</p>
<p><b>By place.</b> Blue cells speak for one person, red cells for two. Even a genuine pair has red
ones, where the photos differ, and hiding those need not raise the score. Hold H to see the faces.</p>
<p><b>By direction.</b> A direction is one learned trait. The most telling ones vary much between people and little
within a person. Choose one to see the pair as a dot: near the diagonal the faces agree, and agreement far from the
centre counts for more. The ellipses hold 39% and 86% of pairs.</p>
<p><b>Variants and baselines.</b> Each has its own threshold. <i>Errs</i> is its equal error rate on reference pairs as
far apart in pose.</p>
<p><b>Cross-pose</b> is the same model, made for turned faces: it takes each pose's average face away, and looks at the
head from hair to chin. <i>Worth by yaw</i> shows which regions tell people apart as the probe turns.</p>
<p><b>Its limit.</b> The average face is that of the people it was trained on. Two strangers who share an age, a
look, a room and a camera can be accepted.</p>
"""
