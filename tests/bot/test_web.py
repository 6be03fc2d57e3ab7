import pytest
from aiohttp import FormData
from aiohttp.test_utils import TestClient, TestServer
from prometheus_client.parser import text_string_to_metric_families

from khichdi.bot.web import create_app
from khichdi.worker.queue.client import NO_WORKER
from khichdi.worker.store.tables import State

HUNGRY = "mujhe bhookh lagi hai"


@pytest.fixture
async def client(service):
    async with TestClient(TestServer(create_app(service))) as client:
        yield client


async def answer(response):
    return response.status, await response.json()


@pytest.mark.parametrize("way", ["json", "data", "params", "multipart"])
async def test_translate_as_libretranslate_clients_ask(client, way):
    fields = {"q": HUNGRY, "source": "auto", "target": "en", "format": "text", "api_key": ""}
    options = {"data": FormData(fields, default_to_multipart=True)} if way == "multipart" else {way: fields}
    status, body = await answer(await client.post("/translate", **options))
    assert (status, body["translatedText"], body["detectedLanguage"]["language"]) == (200, "I'm hungry.", "hi-Latn")
    assert 50 < body["detectedLanguage"]["confidence"] <= 100


async def test_a_list_keeps_its_order_and_its_english(client):
    texts = [f"{number} baje aana" if number % 3 else f"see you at {number}" for number in range(2, 130)]
    body = await (await client.post("/translate", json={"q": ["", *texts]})).json()
    assert body["translatedText"][0] == ""
    for number, (text, result) in enumerate(zip(texts, body["translatedText"][1:], strict=True), 2):
        assert str(number) in result
        assert (result == text) == text.startswith("see")


async def test_other_directions(client):
    fields = {"q": ["I am very hungry", "मला खूप भूक लागली आहे"], "source": "auto", "target": "HI"}
    answered = await (await client.post("/translate", json=fields)).json()
    assert ["भूख" in text for text in answered["translatedText"]] == [True, True]
    assert [each["language"] for each in answered["detectedLanguage"]] == ["en", "mr"]


async def test_detect_and_languages(client):
    detected = await (
        await client.post("/detect", json={"q": [HUNGRY, "मुझे भूख लगी है", "see you", "te espero en casa"]})
    ).json()
    assert [each["language"] for each in detected] == ["hi-Latn", "hi", "en", "und"]
    assert {"code": "hi", "name": "Hindi", "targets": ["en", "hi-Latn", "hi", "mr"]} in await (
        await client.get("/languages")
    ).json()


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ({"json": {}}, 400, "q is missing"),
        ({"json": {"q": 5}}, 400, "q must be text"),
        ({"json": {"q": [["a"]]}}, 400, "list of texts"),
        ({"json": ["q"]}, 400, "JSON object"),
        ({"json": {"q": "a", "target": "fr"}}, 400, "translates into en"),
        ({"json": {"q": "a", "source": "xx"}}, 400, "source must be one of"),
        ({"json": {"q": "a", "format": "html"}}, 400, "format"),
        ({"json": {"q": "a" * 10_001}}, 400, "limit is 10,000"),
        ({"json": {"q": ["a"] * 5_001}}, 413, "limit is 5,000"),
        ({"data": b"{nope"}, 400, "not valid JSON"),
        ({"data": b'{"q": "\xff"}'}, 400, "cannot be decoded"),
        ({"data": b"[" * 100_000}, 400, "nested too deeply"),
        ({"data": b"x", "headers": {"Content-Type": "multipart/form-data"}}, 400, "cannot be decoded"),
        ({"data": {"q": "a" * 3_000_000}}, 413, "larger than 2 MiB"),
    ],
)
async def test_a_bad_request_is_told_the_cause(client, options, status, cause):
    got, body = await answer(await client.post("/translate", **options))
    assert got == status
    assert cause in body["error"]


async def test_health_and_metrics(client):
    await client.post("/translate", json={"q": HUNGRY})
    families = text_string_to_metric_families(await (await client.get("/metrics")).text())
    samples = {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}
    assert (
        samples["khichdi_workers",]
        == samples["khichdi_jobs_total", "translated"]
        == samples["khichdi_delay_seconds_count",]
        == 1
    )
    assert (await client.get("/healthz")).status == 200


async def test_without_a_worker_it_is_not_healthy(idle_service):
    async with TestClient(TestServer(create_app(idle_service))) as client:
        assert await answer(await client.get("/healthz")) == (503, {"error": NO_WORKER})
        assert await answer(await client.post("/translate", json={"q": HUNGRY})) == (503, {"error": NO_WORKER})


async def test_a_suggestion_only_awaits_review_and_is_capped(client, store):
    statuses = [(await client.post("/suggest", data={"q": HUNGRY, "s": "Feed me."})).status for _ in range(61)]
    assert statuses == [200] * 60 + [429]
    assert {each.state for each in store.corrections.pending(None)} == {State.PENDING}
    assert (await (await client.post("/translate", json={"q": HUNGRY})).json())["translatedText"] == "I'm hungry."


def routes_of(client):
    routes = [(route.method, route.resource.canonical.format(id=1)) for route in client.app.router.routes()]
    return [
        (method, path) for method, path in routes if method != "HEAD" and path not in ("/healthz", "/login", "/static")
    ]


async def is_refused(client, method, path, **options):
    response = await client.request(method, path, allow_redirects=False, **options)
    return response.status == 403 or (response.headers.get("Location") == "/login" and method == "GET")


async def test_the_dashboard_needs_the_token_even_on_loopback(client, store):
    routes = [route for route in routes_of(client) if route[1].startswith("/dashboard")]
    assert len(routes) >= 8
    for route in routes:
        assert await is_refused(
            client, *route, headers={"Authorization": "Bearer wrong", "Cookie": "khichdi_login=99999999999.0"}
        )
        assert not await is_refused(client, *route, headers={"Authorization": f"Bearer {store.vault.operator_token}"})


@pytest.mark.parametrize("headers", [{"Host": "rebound.example"}, {"X-Forwarded-For": "203.0.113.1"}, {}])
async def test_everything_needs_the_token_from_elsewhere(client, service, headers):
    if not headers:
        service.settings.host = "0.0.0.0"  # what it believes: the test server still listens on loopback
    for route in routes_of(client):
        assert await is_refused(client, *route, headers=headers)
    assert (await client.get("/healthz", headers=headers)).status == 200
    assert (
        await client.post(
            "/translate", json={"q": "hi", "api_key": service.store.vault.operator_token}, headers=headers
        )
    ).status == 200


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}]
)
async def test_another_site_cannot_use_a_login(client, store, headers):
    assert (await client.post("/login", data={"token": store.vault.operator_token})).url.path == "/dashboard"
    for route in [route for route in routes_of(client) if route[0] == "POST"]:
        assert await is_refused(client, *route, headers=headers)
