import re

import pandas as pd

import judgelab


def test_the_summary_fits_two_screens_and_all_adds_the_tables(crowded):
    summary = judgelab.summarise(crowded)
    lines = str(summary).splitlines()
    assert len(lines) <= 48 and max(map(len, lines)) <= 80
    assert summary.opening.headline in " ".join(lines)
    whole = summary.to_text(everything=True)
    assert all(f"\n{name}\n" in whole for name in summary.tables)
    assert "\nnoise_floor\n" not in str(summary)


def summary_of(*judges, **more):
    records = [
        {"item": n, "judge": judge, "label": "yn"[n % (2 + place) > 0], "gold": "yn"[n % 2]} | more
        for n in range(60)
        for place, judge in enumerate(judges)
    ]
    return judgelab.summarise(judgelab.read(pd.DataFrame(records)))


def test_control_characters_in_names_stay_text():
    summary = summary_of("a\x1b[2J", "b\x9b\r\u202e", category="c\x07")
    for everything in (False, True):
        text = summary.to_text(everything)
        assert "a\\x1b[2J" in text and not set(text) & set("\x1b\x9b\r\x07\u202e")


def test_an_interval_that_is_undefined_is_left_out_and_a_small_p_is_bounded():
    summary = summary_of("a")
    summary.tables["noise_floor"] = pd.DataFrame(
        {"judge": ["a"], "kappa": 0.5, "kappa_low": None, "kappa_high": None, "p_value": 1e-9}
    )
    assert re.search(r"\na +0\.500 +<0\.001\n", summary.to_text(everything=True))
