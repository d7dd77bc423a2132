import pandas as pd
import pytest

import judgelab
from judgelab.publish.paper.check import check
from judgelab.publish.paper.claims import read_claims
from judgelab.publish.paper.records import read_by_shape

RAW_NAMES = {
    '"judge": "cloud"': '"judge": "zeta-classifier"',
    '"judge": "local"': '"judge": "alpha-8b"',
    '"local"': '"qwen"',
    '"cloud"': '"gpt"',
    "judge-1": "GPT-4o",
    "privacy leakage": "Privacy_Leakage",
    '"D"': '"intent"',
}


@pytest.fixture
def published(root):
    return read_claims(root / "data/published/claims.csv")


@pytest.fixture
def claims(tmp_path):
    def read(text):
        (tmp_path / "claims.csv").write_text(text, encoding="utf-8-sig")
        return read_claims(tmp_path / "claims.csv")

    return read


@pytest.fixture
def raw(root, tmp_path):
    """The records under other names, with one judge in a file of its own and no study.toml."""
    for number, path in enumerate(sorted(root.glob("data/reconstructed/*.jsonl"))):
        text = path.read_text("utf-8")
        for ours, theirs in RAW_NAMES.items():
            text = text.replace(ours, theirs)
        for line in text.splitlines(keepends=True):
            with (tmp_path / f"{number}-{'GPT-4o' in line}.jsonl").open(
                "a", encoding="utf-8"
            ) as file:
                file.write(line)
    return read_by_shape(sorted(tmp_path.glob("*.jsonl")))


def test_an_author_s_own_names_give_every_figure(published, raw):
    checked = check(published, raw, {"D": "intent"})
    assert checked.table["status"].value_counts().to_dict() == {"match": 78, "not checkable": 3}
    assert "“cloud” to be zeta-classifier" in checked.assumed[0]
    assert checked.targets == {"verdicts": "qwen"}


def test_an_axis_is_never_paired_by_its_value(published, raw):
    failed = check(published, raw).failed
    assert set(failed["claim"]) == {"pilot.kappa_D", "pilot.r_RD", "pilot.r_DA", "pilot.r_DC"}
    assert set(failed["reason"]) == {"the records have no axis “D”"}


def test_stated_names_are_not_second_guessed(published, raw):
    checked = check(published, raw, {"cloud": "alpha-8b", "local": "zeta-classifier"})
    assert checked.table.set_index("claim").loc["router.cloud_A", "computed"] == 326


def test_judges_are_not_paired_where_the_figures_do_not_fit(published, raw):
    some = raw["verdicts"].iloc[::3]
    checked = check(published, {"verdicts": some})
    assert checked.assumed == []
    assert not checked.table["status"].isin(["match", "mismatch"]).any()


@pytest.mark.parametrize(
    ("printed", "place", "status"),
    [
        ("0.650", "axis_kappa,axis=d,kappa,", "match"),
        ("0.649", "axis_kappa,axis=D,kappa,", "mismatch"),
        (".65", "axis_kappa,axis=D,kappa,", "match"),
        ("76.7 %", "axis_kappa,axis=D,raw_agreement,", "match"),
        ("−0.34", "axis_differences,axis_a=R; axis_b=D,kappa_difference,", "match"),
        ("−0.34", "axis_differences,axis_a=D; axis_b=R,kappa_difference,", "mismatch"),
        ("0.34", "axis_differences,axis_a=D; axis_b=R,kappa_difference,", "match"),
        ("0.81", "axis_correlations,axis_a=D; axis_b=R,r,", "match"),
        ("0.31", "axis_kappa,axis=R|D,kappa,min", "match"),
        ("0.31", "axis_kappa,,kappa,", "not given"),
        ("0.31", "axis_kappa,axis=R,note,", "not given"),
        ("0.31", "axis_kappa,axis=R,kapa,", "not given"),
        ("1", "axis_kappa,axis=R,kappa / kappa,", "match"),
        ("0.31", "noise_floor,,kappa,", "not given"),
    ],
)
def test_one_claim(printed, place, status, claims, root):
    frames = {"scores": judgelab.read(root / "data/reconstructed/pilot.jsonl")}
    (row,) = check(
        claims(f"Printed,table,row,column,over\n{printed},{place}"), frames
    ).table.itertuples()
    assert row.status == status
    assert bool(row.reason) == (status == "not given")


def test_an_undefined_value_matches_nothing(claims):
    frame = judgelab.read(pd.DataFrame({"item": [1, 1], "judge": ["a", "b"], "label": "y"}))
    checked = check(claims("printed,table,column\n0,axis_kappa,kappa"), {"labels": frame})
    assert list(checked.failed["reason"]) == ["it is undefined for these records"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "empty"),
        ("value,table,column\n1,a,b", "This has: value, table"),
        ("printed,table,column\n", "no claims"),
        ("printed,table,column\nhigh,axis_kappa,kappa", "row 2: printed is 'high'"),
        ("printed,table,column\n1,axis_kapa,kappa", "Did you mean 'axis_kappa'"),
        ("printed,table,column\n1,axis_kappa,print(1)", "the column"),
        ("printed,table,column,row\n1,axis_kappa,kappa,D", "axis=clarity"),
        ("printed,table,column\n0,65,axis_kappa,kappa", "line 2"),
    ],
)
def test_a_faulty_claims_file_is_named(text, said, claims):
    with pytest.raises(judgelab.InputError, match=said):
        claims(text)


@pytest.mark.parametrize(
    "text",
    [
        "printed;table;row;column\n0.650;axis_kappa;axis=D;kappa",
        "printed;table;row;column\n0,650;axis_kappa;axis=D;kappa",
        "printed\ttable\trow\tcolumn\n0.650\taxis_kappa\taxis=D\tkappa",
        "Our figures,,,\n\nprinted,table,row,column\n0.650,axis_kappa,axis=D,kappa",
        "PRINTED,TABLE,ROW,COLUMN\n0.650,AXIS_KAPPA,AXIS=D,KAPPA",
    ],
    ids=["semicolons", "decimal comma", "tabs", "title", "capitals"],
)
def test_a_claims_file_as_a_spreadsheet_saves_it(text, claims):
    (claim,) = claims(text)
    place = claim.table, claim.row, claim.column
    assert (claim.printed, claim.decimals, place) == (
        0.65,
        3,
        ("axis_kappa", {"axis": ["D"]}, "kappa"),
    )
