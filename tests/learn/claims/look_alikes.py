import pytest


def strangers_who_share_a_flaw(play):
    clean, grainy = play.numbers, play.move(grain=40)
    assert clean.score < clean.threshold < grainy.score


def strangers_who_share_a_look(play):
    even, rare = play.numbers, play.move(share=2)
    assert even.rare_far == pytest.approx(even.common_far, abs=0.5)
    assert rare.rare_far > 8 * rare.common_far and rare.common_far < 1.2


def measure_it_by_group(play):
    assert min(value for name, value in vars(play.numbers).items() if name.endswith("far")) > 50
    turned = play.move(view="three-quarter")
    assert turned.black_far > 5 * max(turned.east_far, turned.west_far, turned.white_far)


def turn_one_face_upside_down(play):
    clean, grainy = play.numbers, play.move(grain=40)
    assert abs(clean.upside_down) < 1 and grainy.upside_down > 0.8 * grainy.cross
    assert grainy.verdict == "inconclusive" and grainy.adjusted < grainy.threshold


def what_the_cure_costs(play):
    raw, cured = play.numbers, play.move(judge="verdict")
    assert raw.black_far > 50 > 2 > cured.black_far and raw.black_hit_rate == 100
    assert cured.black_hit_rate < 50 < min(cured.east_hit_rate, cured.west_hit_rate, cured.white_hit_rate)


def homework_enough_of_them(play):
    assert play.numbers.rare_far > 5 > play.move(share=30).rare_far
    assert play.key == "share = 15%"


def homework_how_sure(play):
    play.move(view="three-quarter")
    assert play.key == "The east Asian one"
