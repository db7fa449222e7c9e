import pytest


def a_network_learns_the_description(play):
    genuine, impostor = play.numbers, play.move(probe="impostor")
    assert genuine.cosine > impostor.cosine + 0.2 and "stand in" in genuine.whose


def it_errs_far_less(play):
    frontal, profile = play.numbers, play.move(view="profile")
    assert 3 * frontal.network_eer < min(frontal.fisher_eer, profile.network_eer)
    assert profile.network_fusion_eer < profile.network_eer < profile.fisher_eer


def the_score_still_comes_apart(play):
    genuine, impostor = play.numbers, play.move(probe="impostor")
    assert genuine.cells > impostor.cells and genuine.constant == pytest.approx(impostor.constant)


def it_still_takes_a_flaw_for_identity(play):
    assert play.numbers.worst_far > 5 * play.move(judge="verdict").worst_far


def homework_the_price_of_a_profile(play):
    play.move(view="profile")
    assert play.key.startswith("Both errors, by group")
