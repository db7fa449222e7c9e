"""Every method that scores a pair, by its key in files and JSON."""

from faceviz.engine.free_parts.rules import RULES
from faceviz.engine.free_parts.tuned import tuned_key
from faceviz.engine.joint_bayes import system

WIAM_TUNED = tuned_key("wiam")
METHOD_NAMES = {key: rule.name for key, rule in RULES.items()} | {
    WIAM_TUNED: "tuned WIAM",
    system.KEY: system.TITLE,
    system.CROSS_POSE: system.CROSS_POSE_TITLE,
}
# In an evaluation, IGM with the genuine probe as its second photo.
LEAKY_IGM = "igm_leaky"
