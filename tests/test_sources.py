import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import treewright
from treewright.typology import wals

# Made-up values: a digit for each feature, or a dot where the language has none.
LANGUAGES = {
    "tag,Tagalog,tgl": "1" * 40,
    "ind,Indonesian,ind": "1" * 30 + "2" * 10,
    "fin,Finnish,fkv fin": "2" * 24 + "1" * 8 + "." * 8,
    "wlf,Wolof,wol": "2" + "1" * 11,
    "ilo,Ilocano,ilo": "1" * 40,
    'gzu,"German (Zurich)",gsw': "3" * 12,
    'gbe,"German (Bern)",gsw': "1" * 3,
    "ung,Ünknown,": "." * 40 + "1",
}


def write_wals(folder, more=()):
    languages = LANGUAGES | dict.fromkeys(more, "2" * 40)
    folder.mkdir()
    (folder / "languages.csv").write_text("\n".join(["ID,Name,ISO_codes", *languages]), "utf-8")
    values = [
        f"{row[:3]},{feature}A,{value}"
        for row, digits in languages.items()
        for feature, value in enumerate(digits)
        if value != "."
    ]
    (folder / "values.csv").write_text("\n".join(["Language_ID,Parameter_ID,Value", *values]))
    return folder


@pytest.fixture
def folder(tmp_path):
    return write_wals(tmp_path / "wals")


@pytest.fixture
def server(folder, tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(wals, "ADDRESS", f"http://127.0.0.1:{http.server_port}")
        monkeypatch.setenv("TREEWRIGHT_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield http
        http.shutdown()


def test_languages_with_treebanks_are_ranked_and_thin_evidence_flagged(cli, folder):
    lines = cli("sources", "Tagalog", "--wals", folder).stdout.splitlines()
    assert [line.split() for line in lines[1:5]] == [
        ["Wolof", "0.083", "12", "thin", "wol"],
        ["Indonesian", "0.250", "40", "ind"],
        ["Finnish", "0.750", "32", "fkv", "fin"],
        ["German", "(Zurich)", "1.000", "12", "thin", "gsw"],
    ]


@pytest.mark.parametrize("name", ["Tagalog", " tagalog", "tgl", "tl"])
def test_names_and_codes_are_taken(folder, name):
    ranked = treewright.rank_sources(name, among=["unknown", "fi", "Ilocano"], wals=folder)
    assert [(each.name, each.distance) for each in ranked] == [
        ("Ilocano", 0),
        ("Finnish", 0.75),
        ("Ünknown", None),
    ]


def test_of_several_matches_the_best_described_is_taken(folder, caplog):
    [found] = treewright.rank_sources("tgl", among=["gsw"], wals=folder)
    assert found.name == "German (Zurich)"
    assert "Taking German (Zurich), the best described" in caplog.text


def test_faults_are_explained(folder):
    with pytest.raises(treewright.InputError, match="Did you mean Tagalog"):
        treewright.rank_sources("Tagalg", wals=folder)
    with pytest.raises(treewright.InputError, match=r"has no languages\.csv"):
        treewright.rank_sources("Tagalog", wals=folder.parent)
    (folder / "values.csv").write_text("Language_ID;Parameter_ID;Value\ntag;1A;1\n")
    with pytest.raises(treewright.InputError, match=r"values\.csv:2: .*commas"):
        treewright.rank_sources("Tagalog", wals=folder)


def test_wals_is_downloaded_once(server, folder):
    expected = treewright.rank_sources("Tagalog", wals=folder)
    assert treewright.rank_sources("Tagalog") == expected
    (folder / "values.csv").unlink()
    assert treewright.rank_sources("Tagalog") == expected


def test_a_failed_download_says_what_to_do_and_can_be_retried(server, folder):
    (folder / "values.csv").rename(folder / "hidden")
    with pytest.raises(treewright.TreewrightError, match="--wals FOLDER"):
        treewright.rank_sources("Tagalog")
    (folder / "hidden").rename(folder / "values.csv")
    assert len(treewright.rank_sources("Tagalog")) == 4


def test_the_ranking_of_aquino_and_de_leon(shared):
    among = ["Catalan", "Indonesian", "Romanian", "Ukrainian", "Vietnamese"]
    ranked = treewright.rank_sources("Tagalog", among=among, wals=shared / "wals")
    assert [f"{each.name} {each.distance:.3f}" for each in ranked] == [
        "Indonesian 0.446",
        "Ukrainian 0.455",
        "Vietnamese 0.469",
        "Romanian 0.471",
        "Catalan 0.472",
    ]
