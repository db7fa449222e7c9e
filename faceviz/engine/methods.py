"""Every method that scores a pair, by its key in files and JSON."""

from faceviz.engine.free_parts.rules import RULES
from faceviz.engine.joint_bayes import system

METHOD_NAMES = {key: rule.name for key, rule in RULES.items()} | {system.KEY: system.TITLE}
# In an evaluation, IGM with the genuine probe as its second photo.
LEAKY_IGM = "igm_leaky"
