import asyncio
import http.client
import json
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest

import treewright
from treewright.document import Document
from treewright.errors import InputError
from treewright.formats.source import SENTENCES_A_PART
from treewright.server.model_names import resolve_model_name
from treewright.server.scheduler import Job, RequestScheduler

TEXT = "The bébé doesn't  sleep. We sing.\n\nIt rains."
ALL = {"tokenizer": "", "tagger": "", "parser": ""}


@pytest.fixture(scope="module")
def url(serving, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "tagalog-news-2.model"
    treewright.load("tl").save(path)
    with serving("-m", "en", "-m", path, "--allow-origin", "https://tool.example") as url:
        yield url


def send(url, path, body=None, **headers):
    connection = http.client.HTTPConnection(url.removeprefix("http://"))
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("GET" if body is None else "POST", path, body, headers)
    response = connection.getresponse()
    return response.status, response.read().decode(), response.headers


def post(url, **fields):
    """As the official client does: a quoted boundary, no file names, and always an input."""
    parts = (
        f'--===7==\r\nContent-Type: text/plain; charset="utf-8"\r\nContent-Disposition: form-data; '
        f'name="{name}"\r\nContent-Transfer-Encoding: 8bit\r\n\r\n{value}\r\n'
        for name, value in ({"input": "conllu"} | fields).items()
    )
    body = ("".join(parts) + "--===7==--\r\n").encode(errors="surrogateescape")
    return send(url, "/process", body, Content_Type='multipart/form-data; boundary="===7=="')[:2]


def process(url, **fields):
    status, answer = post(url, **fields)
    assert status == 200, answer
    return json.loads(answer)["result"]


def cells(conllu, column):
    return [row.split("\t")[column] for row in conllu.splitlines() if row.split("\t")[0].isdigit()]


def test_models_are_listed_and_chosen_by_a_prefix(url):
    abilities = ["tokenizer", "tagger", "parser"]
    models = {"en": abilities, "tagalog-news-2": abilities}
    assert json.loads(send(url, "/models")[1]) == {"models": models, "default_model": "en"}
    answer = json.loads(post(url, data="", model="tagalog")[1])
    assert answer["model"] == "tagalog-news-2" and "CC BY" in answer["acknowledgements"][0]


@pytest.mark.parametrize(
    ("requested", "expected"),
    [("english", "en"), ("eng", "en"), ("English", "en"), ("tgl", "tagalog-news-2")],
)
def test_model_is_selected_by_language(url, requested, expected):
    assert json.loads(post(url, data="", model=requested)[1])["model"] == expected


def test_language_aliases_rank_below_model_names():
    names = ["de_gsd", "german-hdt", "scottish_gaelic-x", "sw"]
    requests = "german", "ger", "deu", "gla", "swahili"
    resolved = [resolve_model_name(requested, names) for requested in requests]
    assert resolved == ["german-hdt", "de_gsd", "de_gsd", "scottish_gaelic-x", "sw"]


def test_none_disables_tagger_and_parser(url):
    request = {"data": "Dogs bark.", "tokenizer": ""}
    assert process(url, **request, tagger="none", parser="none") == process(url, **request)
    assert process(url, **request, tagger="", parser="none") == process(url, **request, tagger="")


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("format", "data"),
    [("horizontal", "a b\nc\n\nd\n"), ("vertical", "a\nb\n\nc\n\n\nd\n\n")],
)
def test_blank_lines_open_paragraphs(url, read, format, data, line_break):
    request = {"data": data.replace("\n", line_break), "input": format}
    assert process(url, **request, output=f"{format}=paragraphs") == data
    sentences = read(process(url, **request, tagger="")).sentences
    assert ["# newpar" in sentence.comments for sentence in sentences] == [True, False, True]


def test_paragraphs_are_found_across_chunks(url):
    data = "\n\n".join(["a"] * (SENTENCES_A_PART + 2)) + "\n"
    assert process(url, data=data, input="horizontal", output="horizontal=paragraphs") == data


def test_repeated_parameter_is_rejected(url):
    form = {"Content_Type": "application/x-www-form-urlencoded"}
    multipart = {"Content_Type": "multipart/form-data; boundary=b"}
    header = '--b\r\nContent-Disposition: form-data; name="data"\r\n'
    nested = f"{header}Content-Type: multipart/mixed; boundary=c\r\n\r\n--c--\r\n--b--\r\n"
    for query, body, headers in (
        ("", f"{header}\r\nOne.\r\n{header}\r\nTwo.\r\n--b--\r\n", multipart),
        ("", nested, multipart),
        ("&data=One.", "data=One.", form),
        ("&output=vertical", "data=One.&output=conllu", form),
    ):
        status, message, _ = send(url, f"/process?tokenizer{query}", body, **headers)
        assert status == 400 and "several values" in message
    assert send(url, "/process?tokenizer", "tokenizer&data=One.", **form)[0] == 200


def test_every_kind_of_request_gives_what_python_does(url, en):
    expected, query = treewright.dumps(en(TEXT)), urlencode(ALL | {"data": TEXT})
    form = {"Content_Type": "application/x-www-form-urlencoded"}
    assert process(url, data=TEXT, **ALL) == expected
    for _, answer, _ in (
        send(url, f"/process?{query}"),
        send(url, "/process", query, **form),
        send(url, "/process?tokenizer", f"tagger&parser&data={TEXT}".encode(), **form),
    ):
        assert json.loads(answer)["result"] == expected


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_curl_uploads_a_file(url, en, tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes(TEXT.encode(encoding))
    fields = "-F data=@a.txt -F tokenizer= -F tagger= -F parser=".split()  # noqa: SIM905
    answer = subprocess.check_output(["curl", "-s", *fields, f"{url}/process"], cwd=tmp_path)
    assert json.loads(answer)["result"] == treewright.dumps(en(TEXT))


def test_tokenizer_options(url, read):
    plain = process(url, data=TEXT, tokenizer="")
    assert {*cells(plain, 3), *cells(plain, 6)} == {"_"} and read(plain).text == TEXT
    assert process(url, data=TEXT, input="generic_tokenizer") == plain
    assert "Spaces" in plain and "Spaces" not in process(
        url, data=TEXT, tokenizer="normalized_spaces"
    )
    assert len(read(process(url, data=TEXT, tokenizer="presegmented")).sentences) == 2
    ranged = read(process(url, data=TEXT, tokenizer="normalized_spaces;ranges;presegmented"))
    for token in (token for sentence in ranged.sentences for token in sentence.tokens):
        start, end = map(int, token.misc["TokenRange"].split(":"))
        assert TEXT[start:end] == token.form
        assert len(token.words) == 1 or not token.words[0].misc


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("horizontal", "Go .\nStop .\nWait\n"),
        ("horizontal=paragraphs", "Go .\nStop .\n\nWait\n"),
        ("vertical", "Go\n.\n\nStop\n.\n\nWait\n\n"),
        ("vertical=paragraphs", "Go\n.\n\nStop\n.\n\n\nWait\n\n"),
        ("plaintext", " Go.  \nStop.\n\nWait"),
        ("plaintext=normalized_spaces", "Go.\nStop.\n\nWait\n"),
    ],
)
def test_outputs(url, output, expected):
    data = " Go.  \nStop.\n\nWait"
    assert process(url, data=data, tokenizer="presegmented", output=output) == expected


def test_a_step_that_is_off_leaves_its_columns(url):
    given = "# a = b\n1\tDogs\tx\tX\tY\tZ=1\t0\troot\t_\tM=1\n2\tbark\ty\tX\t_\t_\t1\tdep\t_\t_\n\n"
    assert process(url, data=given) == given
    tagged, parsed = process(url, data=given, tagger=""), process(url, data=given, parser="")
    assert cells(tagged, 2)[0] == "dog" and cells(tagged, 7) == ["root", "dep"]
    assert [cells(parsed, n) for n in range(6)] == [cells(given, n) for n in range(6)]
    assert cells(parsed, 7) != ["root", "dep"]
    for format, data in ("horizontal", "Dogs bark\n"), ("vertical", "Dogs\nbark\n"):
        parsed = process(url, data=data, input=format, parser="")
        assert cells(parsed, 3) == ["_", "_"] and "root" in cells(parsed, 7)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "'data' is required"),
        ({"data": "", "output": "matxin"}, "'matxin' is not supported"),
        ({"data": "", "output": "epe"}, "'epe' is not supported"),
        ({"data": "", "tokenizer": "joint_with_parsing"}, "not supported"),
        ({"data": "", "model": "mul"}, "no model 'mul'"),
        ({"data": "", "model": "taga"}, "no model"),
        ({"data": "1\ta\t_\t_\t_\t_\t5000\tdep\t_\t_", "tagger": ""}, "data:1"),
        ({"data": "Raw text."}, "data:1"),
        ({"data": "a\n\udce9", "tokenizer": ""}, "data:2: byte 0xE9"),
    ],
)
def test_refusals(url, fields, cause):
    status, answer = post(url, **fields)
    assert status == 400 and cause in answer


def test_bad_and_oversized_bodies(url):
    multipart = {"Content_Type": "multipart/form-data; boundary=b"}
    cut = '--b\r\nContent-Disposition: form-data; name="data"\r\n\r\nHal'
    for body, headers in (
        ("{}", {"Content_Type": "application/json"}),
        ("x", multipart),
        (cut, multipart),
    ):
        assert send(url, "/process?data=", body, **headers)[0] == 400
    assert send(url, "/process", b"", Content_Length=str(1 << 40))[0] == 413  # before any is sent
    assert send(url, "/process", iter([b"x" * (1 << 22), b"x"]))[0] == 413


def test_other_sites_are_kept_out(url):
    assert send(url, "/models", Host="other.example")[0] == 400
    for origin, allowed in ("https://other.example", False), ("https://tool.example", True):
        assert ("access-control-allow-origin" in send(url, "/models", Origin=origin)[2]) == allowed


def test_concurrent_clients_get_their_own_answers(url, en):
    texts = [f"Client {number} asks." * (1 + number % 3) for number in range(48)]
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda text: process(url, data=text, **ALL), texts)
    assert [*answers] == [*map(treewright.dumps, en.pipe(texts))]


def test_long_or_failing_job_blocks_no_other():
    release = threading.Event()

    def fail():
        raise InputError("bad")

    def read_slowly():
        release.wait(60)
        return [Document("long")]

    async def run():
        scheduler = RequestScheduler()

        def submit(size, read):
            job = Job(None, {}, size, read, lambda document: document.text)
            return asyncio.create_task(scheduler.run_job(job))

        long = submit(10**6, read_slowly)
        readers = lambda: [Document("a"), Document("b")], fail, lambda: [Document("c")]
        short = [submit(1, read) for read in readers]
        first, error, last = await asyncio.gather(*short, return_exceptions=True)
        assert (first, str(error), last, long.done()) == ("ab", "bad", "c", False)
        assert await asyncio.gather(submit(1, readers[0]), submit(1, readers[2])) == ["ab", "c"]
        release.set()
        assert await long == "long"

    with ThreadPoolExecutor() as pool:  # a browser test may have left this thread a loop
        pool.submit(asyncio.run, run()).result()


def test_a_port_in_use_is_named(url, cli):
    result = cli("serve", "--port", url.rpartition(":")[2])
    assert result.returncode == 1 and "cannot listen" in result.stderr


@pytest.fixture
def page(browser, url):
    page, faults = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: faults.append(line.text) if "Policy" in line.text else None)
    page.on("request", lambda each: each.url.startswith(url) or faults.append(each.url))
    page.goto(url)
    page.wait_for_selector("section")
    yield page
    assert not faults


def test_the_page_keeps_markup_as_text(page, en):
    text = "<img src=x onerror=alert(1)> </svg><script>alert(2)</script> &amp; colorless ideas"
    page.fill("#text", text)
    page.keyboard.press("Control+Enter")
    page.wait_for_selector("section >> text=colorless")
    assert page.locator("text.word").all_text_contents() == [word.form for word in en(text).words]
    assert page.locator("#results img, #results script").count() == 0
    assert page.locator("text.doubtful").count() and page.is_visible("#legend")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_page_works_by_keyboard_and_downloads(page, en):
    page.fill("#text", "Dogs bark.")
    for key in "Tab", "Tab", "Enter", "Tab", "ArrowRight", "ArrowRight":
        page.keyboard.press(key)
    page.wait_for_selector("text.phrase")
    page.keyboard.press("Tab")
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert started.value.suggested_filename == "parse.mrg"
    expected = treewright.dumps(en("Dogs bark.", layers=["brackets"]), "brackets")
    assert started.value.path().read_text() == expected
    page.select_option("#model", "tagalog-news-2")
    page.wait_for_selector("text.relation")
    assert page.locator("#views input").count() == 1
    with page.expect_download() as started:
        page.click("text=LaTeX")
    assert r"\begin{tikzpicture}" in started.value.path().read_text()


def test_download_during_parse_has_the_new_text(page):
    held_routes = []
    page.route("**/view", lambda route: held_routes.append(route), times=1)
    page.fill("#text", "Zebras graze.")
    with page.expect_request("**/view"):
        page.keyboard.press("Control+Enter")
    with page.expect_download() as download:
        page.click("text=CoNLL-U")
    assert "# text = Zebras graze." in download.value.path().read_text()
    held_routes[0].continue_()
    page.wait_for_selector("section >> text=Zebras")


def test_successful_download_clears_the_error(page):
    page.route("**/view", lambda route: route.fulfill(status=503, body="Overloaded"), times=1)
    page.click("button[data-output=svg]")
    page.wait_for_selector("#error >> text=Overloaded")
    with page.expect_download():
        page.click("button[data-output=svg]")
    assert page.text_content("#error") == ""


def test_reload_and_back_restore_the_form(page, url):
    page.click("#views >> text=Phrases")
    page.reload()
    page.wait_for_selector("section")
    assert page.input_value("#views :checked") == "brackets"
    page.select_option("#model", "tagalog-news-2")
    page.fill("#text", "Kumain siya.")
    for navigate in page.reload, lambda: (page.goto(f"{url}/models"), page.go_back()):
        navigate()
        page.wait_for_selector("section")
        assert page.input_value("#model") == "tagalog-news-2"
        assert page.input_value("#text") == page.text_content("section p") == "Kumain siya."
