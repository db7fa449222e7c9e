"""How to use the Learn page."""

GUIDE = """
<p>Each step shows one idea. Move its sliders, or drag the knobs on its picture: the picture, the text and the formula
follow. Nothing here touches your own pair or study.</p>
<p>The lesson's name opens the list of lessons. The dots are its steps: a square one is an exercise, and turns green
once you have solved it. To use a teacher's lesson, drop its file on the window.</p>
<p>To start a lesson of your own, choose <i>Add this view to a lesson</i> in the File menu of Compare or Joint Bayesian.
The File menu here exports slides, a worksheet and a key.</p>
<table cellspacing="4">
<tr><td><b>Page Down, Page Up&nbsp;</b></td><td>The next and the previous step. In a presentation, Page Down first
reveals a hidden answer.</td></tr>
<tr><td><b>F5, Esc</b></td><td>Start and end a presentation: full screen, in the projector theme.</td></tr>
<tr><td><b>A</b></td><td>Show or hide the answer.</td></tr>
<tr><td><b>P</b></td><td>Play or pause, where a step has a Play button.</td></tr>
<tr><td><b>R</b></td><td>Reset the step.</td></tr>
<tr><td><b>G</b></td><td>The glossary. Pointing at a dotted term shows its line.</td></tr>
<tr><td><b>Tab, arrows</b></td><td>Pick a slider or a knob, and move it. Shift moves a knob further.</td></tr>
<tr><td><b>Double click</b></td><td>The picture fills the page, until Esc or the next step.</td></tr>
</table>
"""
