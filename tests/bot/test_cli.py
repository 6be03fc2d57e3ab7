import json
import os
import subprocess
import sys
import zipfile

import pytest

from khichdi.model.checkpoint import SHIPPED
from khichdi.worker.queue.server import REDIS_DOWN
from tests.conftest import ROOT


def test_text_is_one_message(khichdi):
    assert khichdi("translate", "- mujhe bhookh lagi hai\nkal milte hain").out == "- I'm hungry.\nSee you tomorrow.\n"


def test_each_line_gives_one_line(khichdi):
    done = khichdi("translate", "--json", stdin="\ufeffमुझे भूख लगी है\r\n\r\nsee you\u2028soon".encode(), LC_ALL="C")
    results = [json.loads(line) for line in done.out.split("\n")[:-1]]
    assert [(each["translation"], each["language"], each["auto"]) for each in results] == [
        ("I'm hungry.", "hi", True),
        ("", "und", False),
        ("see you\u2028soon", "en", False),
    ]
    assert all(0 <= each["confidence"] <= 1 for each in results)


def test_a_bad_line_is_named_and_kept(khichdi):
    done = khichdi("translate", stdin=b"caf\xe9\n" + b"a" * 10_001 + b"\nkal milte hain\n")
    assert done.stdout == b"caf\xe9\n" + b"a" * 10_001 + b"\nSee you tomorrow.\n"
    assert [line[:6] for line in done.err.splitlines()] == ["Line 1", "Line 2"]
    assert done.returncode == 2


@pytest.mark.parametrize(
    ("arguments", "environment", "sentence"),
    [
        (["translate", "kya", "--to", "fr"], {}, "This model translates into en, hi-Latn, hi, mr, and not into 'fr'."),
        (["translate", "kya"], {"KHICHDI_PORT": "eighty"}, "KHICHDI_PORT is not valid"),
        (["translate", "kya"], {"KHICHDI_TIMEZONE": "Mars/Olympus"}, "KHICHDI_TIMEZONE is not valid"),
        (["worker"], {}, REDIS_DOWN),
        (["run"], {}, REDIS_DOWN),
        (["bot"], {}, "set DISCORD_TOKEN"),
        (["models", "rollback"], {}, "nothing to roll back"),
        (["pairs", "import", "absent.csv"], {}, "No such file"),
    ],
)
def test_a_mistake_gets_one_sentence(khichdi, arguments, environment, sentence):
    done = khichdi(*arguments, **environment)
    assert done.returncode == 2
    assert sentence in done.err
    assert "Traceback" not in done.err


def test_an_import_is_whole_or_nothing_and_applies_at_once(khichdi, tmp_path):
    good = "source,target\nkya scene hai,What's cooking?\n"
    (file := tmp_path / "pairs.csv").write_text(good + "adhoora\n")
    assert "Line 3" in khichdi("pairs", "import", file).err
    assert khichdi("pairs", "export", "--format", "jsonl").out == ""
    file.write_text(good)
    assert khichdi("pairs", "import", file).out == "Imported 1.\n"
    assert khichdi("translate", "Kya scene hai??").out == "What's cooking?\n"
    khichdi("pairs", "export", tmp_path / "out.tmx")
    assert khichdi("pairs", "import", tmp_path / "out.tmx").out == "Imported 0. 1 were there already.\n"


def test_evaluate(khichdi):
    report = json.loads(khichdi("evaluate", "challenge:test", "--json").out)
    assert report["chrf"] > report["copying"]["chrf"] + 20
    assert len(report["passed_by_kind"]) == 10
    assert "case:lc" in report["signatures"]["bleu"]


def test_the_wheel_has_every_file_and_runs_from_another_folder(installation, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = {name for name in wheel.namelist() if name.startswith("khichdi/")}
    sources = [path for path in (ROOT / "src").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert packed == {path.relative_to(ROOT / "src").as_posix() for path in sources}
    script = "import khichdi.bot.cli as cli; print(cli.__file__, flush=True); cli.main()"
    environment = installation.environment | {"PYTHONPATH": os.fspath(tmp_path / "site"), "KHICHDI_MODEL": ""}
    output = subprocess.check_output(
        [sys.executable, "-c", script, "translate", "kal milte hain"], env=environment, cwd=tmp_path, text=True
    )
    assert output.splitlines() == [str(tmp_path / "site/khichdi/bot/cli/__init__.py"), "See you tomorrow."]


def test_translate_into_another_language(khichdi):
    assert "भूक" in khichdi("translate", "I am very hungry", "--to", "Marathi").out


def test_mix_takes_a_file_as_people_save_it(khichdi, tmp_path):
    (tmp_path / "pairs.csv").write_text(
        "Hindi;English\n" + "ठंडा पानी;cold water\nपानी लाओ;bring water\nठंडा दूध;cold milk\n" * 5
    )
    rows = [json.loads(line) for line in khichdi("mix", "data-2", tmp_path / "pairs.csv").out.splitlines()]
    assert {row["source"] for row in rows[::3]} <= {"cold पानी", "ठंडा water"}
    assert len(rows) == 15


def test_an_experiment_fine_tunes_a_base_model_and_writes_its_results(khichdi, tmp_path):
    (tmp_path / "tiny.toml").write_text(
        f"base.model = '{SHIPPED}'\n"
        "data = { sets = ['hindi-marathi/chat-written'], scored_rows = 20, unmixed = true }\n"
        "defaults = { mix = 'data-2', learning_rate = 1e-5 }\n"
        "sweeps = [{ title = 'By size', vary.pairs = [0, 32] }]\n"
    )
    done = khichdi("experiment", tmp_path / "tiny.toml", "--runs", tmp_path)
    assert done.returncode == 0, done.err
    rows = [line.split(" | ") for line in (tmp_path / "tiny/results.md").read_text().splitlines()[4:6]]
    assert [(row[0], float(row[2]) > 40) for row in rows] == [("| 0", True), ("| 32", True)]
    assert (tmp_path / "tiny/1.png").exists()


def test_bench_prints_its_figures_as_json(khichdi):
    figures = json.loads(khichdi("bench", "batches", "--messages", "100", "--json").out)
    assert list(figures) == ["threads", *(f"batches of {size}: messages a second" for size in (1, 8, 64, 512))]
