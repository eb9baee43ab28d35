from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coreai_addon.agent.errors import UsageError
from coreai_addon.agent.settings import Settings
from coreai_addon.cli.batch.jobs import file_stem, read_jobs


@pytest.fixture
def read(tmp_path):
    def read(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding, newline="")
        return read_jobs(tmp_path / name, Settings(), "Designer")

    return read


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", 'name,prompt\nchair,"a chair, grün"\n7,a lamp\n', "utf-8"),
        (
            "a.CSV",
            "sep=;\r\nMy jobs;;\r\n;;\r\n Prompt ;NAME;Notes\r\na chair, grün;chair;x\r\n;;\r\na lamp;7",
            "utf-8-sig",
        ),
        ("a.csv", 'Jobs, with a prompt\rname, prompt,\rchair, "a chair, grün",\r7,a lamp,,', "utf-8"),
        ("a.txt", "Name\tPrompt\r\nchair\ta chair, grün\r\n7\ta lamp\r\n", "utf-16"),
        (
            "a.jsonl",
            '{"Name": "chair", "prompt": "a chair, grün"}\n\n{"name": 7, "prompt": "a lamp", "role": null}',
            "utf-8-sig",
        ),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_jobs(read, name, text, encoding):
    assert [(job.name, job.prompt) for job in read(name, text, encoding)] == [
        ("chair", "a chair, grün"),
        ("7", "a lamp"),
    ]


@pytest.mark.parametrize(("name", "head"), [("a.txt", "# My prompts\n"), ("a.csv", "prompt\n")])
def test_bare_prompts_keep_their_commas_and_are_named_by_their_words(read, name, head):
    jobs = read(name, f"{head}A chair, red\n\nA chair, red\n")
    assert [(job.name, job.prompt) for job in jobs] == [
        ("a-chair-red", "A chair, red"),
        ("a-chair-red-2", "A chair, red"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,prompt\na,one, two\n", "line 2: the row has 3 cells"),
        ('name,prompt\na,"one\nb,two\n', "line 2: .*double quotes"),
        ('name,prompt\na,"one\nmore"\nA,two\n', "line 4: .*line 2"),
        ("name,prompt\na,\n", "line 2: .*neither"),
        ("prompt,script\none,a.lua\n", "line 2: .*both"),
        ("prompt,role\none,Artist\ntwo,Cook\n", "(?s)line 2: .*line 3: "),
        ("prompt,blend\none,missing.blend\n", "line 2: cannot read"),
        ("script\na.csv\n", "line 2: .*line 1: this is not valid JSON"),
        ("prompt,blnd\none,x\n", "Did you mean blend"),
        ("prompt,Prompt\none,two\n", "twice"),
        ("a chair\na lamp\n", "no header row"),
        ("name,prompt\n", "no jobs"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, cause):
    with pytest.raises(UsageError, match=cause):
        read("a.csv", text)


@given(st.text(max_size=300) | st.sampled_from(["..", "../x", "/x", "C:\\x", "a/../../x", "NUL", "con.x"]))
def test_no_name_leaves_the_folder(name):
    stem = file_stem(name)
    assert Path("out", stem).resolve().parent == Path("out").resolve()
    assert not set(stem) & set("\\:\0")
    assert stem.partition(".")[0].upper() not in ("", "NUL", "CON")
    assert len(stem.encode()) < 200
