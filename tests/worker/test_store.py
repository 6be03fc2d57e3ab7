"""Every test runs on SQLite and on a real PostgreSQL."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from khichdi.errors import KhichdiError
from khichdi.model.glossary import Term
from khichdi.model.messages import Translation
from khichdi.settings import Settings
from khichdi.worker.store import Store, corrections
from khichdi.worker.store.corrections import TEXT_LIMITS, Standing
from khichdi.worker.store.tables import (
    OPERATOR,
    Correction,
    Finding,
    FindingKind,
    Line,
    Origin,
    Output,
    State,
    Table,
    Version,
)
from khichdi.worker.vault import Vault

SERVER, CHANNEL, AUTHOR = 10**18, 10**18 + 1, 10**18 + 2


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/store.db"
    return request.getfixturevalue("postgresql_url")


@pytest.fixture
def store(url):
    store = Store(url, Vault("the key"))
    store.servers.change(SERVER, name="Adda", owners_trust=True)
    yield store
    store.close()


def line(message_id=1, source="5 baje aana", deadline=None):
    ids = {
        "message_id": message_id,
        "destination_id": CHANNEL,
        "server_id": SERVER,
        "channel_id": CHANNEL,
        "author_id": AUTHOR,
    }
    return Line(
        **ids,
        language="en",
        output=Output.REPLY,
        author_name="asha",
        source=source,
        deadline=deadline or time.time() + 60,
    )


def result(english):
    return Translation(english, "hi-Latn", 0.9, True, True)


def correction(origin=Origin.COMMAND, state=State.APPROVED, server_id=SERVER, **fields):
    texts = fields or {"source": "kya scene hai", "target": "What's up?"}
    return Correction(server_id=server_id, author_id=AUTHOR, origin=origin, state=state, **texts)


def rows(count):
    return [
        dict.fromkeys(TEXT_LIMITS, "")
        | {"source": f"vakya {n}", "target": f"line {n}", "language": "en", "origin": "import"}
        for n in range(count)
    ]


def test_the_migrations_make_the_tables(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Table.metadata) == []


def test_processes_that_start_together_migrate_once(url):
    script = "import sys; from khichdi.worker.store import Store, Vault; Store(sys.argv[1], Vault('the key'))"
    children = [subprocess.Popen([sys.executable, "-c", script, url]) for _ in range(3)]
    assert [child.wait() for child in children] == [0, 0, 0]


def test_a_wrong_key_or_a_newer_schema_stops_the_start(store, url):
    with pytest.raises(KhichdiError, match="another key"):
        Store(url, Vault("a different key"))
    with store.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(KhichdiError, match="newer khichdi"):
        Store(url, Vault("the key"))


def test_a_shared_store_needs_a_shared_key(tmp_path):
    with pytest.raises(KhichdiError, match="KHICHDI_SECRET_KEY"):
        Store.open(Settings(data_dir=tmp_path, database_url="postgresql:///khichdi"))


def test_no_text_is_stored_in_clear(store):
    store.outbox.resolve(store.outbox.accept(line()), result("Come at 5."))
    store.corrections.file(correction())
    store.terms.put(SERVER, Term("jugaad", "life hack"))
    with store.engine.connect() as connection:
        stored = repr([connection.execute(text(f"SELECT * FROM {name}")).all() for name in Table.metadata.tables])
    assert str(AUTHOR) in stored
    assert not [word for word in ("baje", "Come at", "asha", "scene", "jugaad", "hack", "Adda") if word in stored]


def test_a_result_for_an_old_revision_or_a_second_result_is_dropped(store):
    first = store.outbox.accept(line())
    assert store.outbox.accept(line()) is None
    [second] = store.outbox.revise(1, "7 baje aana", time.time() + 60, None)
    for opened, english in ((first, "Come at 5."), (second, "Come at 7."), (second, "Twice.")):
        store.outbox.resolve(opened, result(english))
    assert [each.translation for each in store.outbox.next_draft(CHANNEL, len).lines] == ["Come at 7."]


def test_a_delete_during_a_send_leaves_the_post_with_work_to_do(store):
    store.outbox.resolve(store.outbox.accept(line()), result("Come at 5."))
    post = store.outbox.next_draft(CHANNEL, len).post
    assert store.outbox.delete_messages([1]) == {CHANNEL}
    post.message_ids, post.in_doubt_since = [10**18], None
    store.outbox.record(post, is_shown=True)
    assert store.outbox.unsettled_destinations() == {(SERVER, CHANNEL)}
    again = store.outbox.next_draft(CHANNEL, len)
    assert (again.post.message_ids, again.lines, store.outbox.has_work(CHANNEL)) == ([10**18], [], True)


def test_a_stale_line_is_not_posted_and_an_old_one_is_purged(store):
    store.outbox.resolve(store.outbox.accept(line(deadline=time.time() - 1)), result("Come at 5."))
    assert store.outbox.next_draft(CHANNEL, len) is None
    store.outbox.purge(time.time())
    assert store.outbox.results_by(AUTHOR) == []


def test_the_census_agrees_with_what_trains(store):
    trains = [correction(), correction(Origin.CHAT, source="a", target="b", word="zib", meaning="kite")]
    others = [
        correction(Origin.CHAT),
        correction(state=State.PENDING),
        correction(state=State.REJECTED),
        correction(server_id=5),
    ]
    for each in trains + others:
        store.corrections.file(each)
    assert store.corrections.census(None, includes_chat=False) == dict.fromkeys(Standing, 1) | {Standing.TRAINS: 2}
    assert [each.id for each in store.corrections.trainable(includes_chat=False)] == [each.id for each in trains]
    assert len(store.corrections.trainable(includes_chat=True)) == 3


def test_another_server_cannot_decide_and_a_decision_is_made_once(store):
    pending = store.corrections.file(correction(state=State.PENDING))
    with pytest.raises(KhichdiError, match="gone"):
        store.corrections.decide(pending.id, SERVER + 9, State.APPROVED)
    store.corrections.decide(pending.id, SERVER, State.APPROVED, target="What is going on?")
    with pytest.raises(KhichdiError, match="already been approved"):
        store.corrections.decide(pending.id, SERVER, State.REJECTED)
    assert store.corrections.phrases(SERVER) == {store.corrections.digest("KYA scene hai?", "en"): "What is going on?"}


def test_an_interrupted_import_counts_for_nothing_and_a_repeated_one_adds_nothing(store, monkeypatch):
    monkeypatch.setattr(corrections, "_ROWS_PER_WRITE", 2)
    monkeypatch.setattr(corrections, "_IMPORT_SECONDS", -1)
    with pytest.raises(ValueError, match="nonsense"):
        store.corrections.import_all([*rows(4), rows(5)[4] | {"origin": "nonsense"}], OPERATOR)
    assert list(store.corrections.approved(None)) == store.corrections.trainable(False) == []
    store.corrections.purge(0)
    assert [store.corrections.import_all(rows(5), OPERATOR) for _ in range(2)] == [5, 0]
    assert len(store.corrections.phrases(OPERATOR)) == 5


def test_findings_are_for_their_own_server_and_go_with_their_correction(store):
    run, ours = store.runs.start("digest"), store.corrections.file(correction())
    store.runs.add_findings(
        run.id, [Finding(run_id=run.id, correction_id=ours.id, kind=FindingKind.LEARNT, source="a", after="b")]
    )
    assert [len(store.runs.findings(run.id, server)) for server in (SERVER, 5, None)] == [1, 0, 1]
    store.corrections.delete_person(AUTHOR)
    assert store.runs.findings(run.id, None) == []
    assert store.corrections.file(correction()).id > ours.id


def test_rolling_back_steps_through_the_versions(store):
    for name in ("v1", "v2"):
        store.versions.promote(Version(name=name, base_digest="b", checksums={}, correction_ids=[], taught_words=""))
    assert [store.versions.serving().name, store.versions.roll_back(), store.versions.roll_back()] == [
        "v2",
        "v1",
        "base",
    ]
    with pytest.raises(KhichdiError, match="nothing to roll back"):
        store.versions.roll_back()


def test_one_holder_gets_a_lease_until_it_lapses(store):
    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(lambda holder: store.facts.lease("job", holder, 60), "abcdef")) == 1
    assert store.facts.lease("job", store.facts.get("job"), -1)
    assert store.facts.lease("job", "z", 60)
