import shutil
import time

import pytest
from aiohttp.test_utils import TestServer
from playwright.async_api import async_playwright, expect

from khichdi.bot.web import create_app
from khichdi.worker.chart import draw_chart
from khichdi.worker.store.facts import RETRAINING_LEASE, RETRAINING_REQUEST
from khichdi.worker.store.tables import Correction, Decision, Finding, FindingKind, Origin, Version

MARKUP = '<img src=x onerror="document.title=1"></textarea><b>bold</b>'
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=20_000)


@pytest.fixture
async def page(service):
    async with TestServer(create_app(service)) as server, async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM)
        page = await browser.new_page(base_url=str(server.make_url("/")), viewport={"width": 360, "height": 740})
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        yield page
        await browser.close()
        assert errors == []


async def log_in(page, store):
    await page.goto("/dashboard")
    await page.get_by_label("Token").fill(store.vault.operator_token)
    await page.get_by_role("button", name="Log in").click()
    await expect(page.get_by_role("heading", name="Dashboard")).to_be_visible()


async def fits_a_phone(page):
    return await page.evaluate("document.documentElement.scrollWidth <= innerWidth")


async def test_choosing_another_language(page):
    await page.goto("/")
    await page.get_by_label("Your message").fill("I am very hungry")
    await expect(page.get_by_text("Already English")).to_be_visible()
    await page.get_by_role("combobox").select_option("Marathi")
    await expect(page.locator("output")).to_contain_text("भूक")
    await expect(page.get_by_text("From English")).to_be_visible()


async def test_translate_correct_approve_and_see_it_apply(page, store):
    await page.goto("/")
    await page.get_by_label("Your message").fill("mujhe bhookh lagi hai")
    await expect(page.locator("output")).to_have_text("I'm hungry.")
    await page.get_by_role("button", name="Correct").click()
    await page.get_by_label("The right translation").fill(MARKUP)
    assert await fits_a_phone(page)
    await page.get_by_role("button", name="Send").click()
    await expect(page.locator("#verdict")).to_contain_text("awaits review")

    await log_in(page, store)
    await expect(page.get_by_label("Should read")).to_have_value(MARKUP)
    await page.get_by_role("button", name="Approve").click()
    await expect(page.locator("#review")).to_contain_text("Can train the model: 1")

    await page.goto("/")
    await page.get_by_label("Your message").fill("Mujhe bhookh lagi hai!")
    await expect(page.locator("output")).to_have_text(MARKUP)


async def test_the_dashboard_trusts_retrains_shows_a_run_and_rolls_back(page, store, settings):
    store.servers.change(7, name=MARKUP)
    taught = store.corrections.file(
        Correction(server_id=7, author_id=1, origin=Origin.COMMAND, word=MARKUP, meaning="kite")
    )
    await log_in(page, store)
    await expect(page.locator("#live")).to_contain_text("serves base")
    await page.get_by_role("button", name="Trust", exact=True).click()
    await expect(page.locator("#servers")).to_contain_text(f"{MARKUP} trusted")

    await page.get_by_role("button", name="Retrain now").click()
    await expect(page.locator("#live")).to_contain_text("waits for the scheduler")
    store.facts.lease(RETRAINING_LEASE, "test", 60)
    run = store.runs.start("digest")
    store.runs.change(run.id, reason="Training", progress=0.5)
    await expect(page.locator("progress")).to_have_attribute("value", "0.5")

    before, after = ({"bleu": bleu, "chrf": 60, "ter": 40, "signatures": {"bleu": "tok:13a"}} for bleu in (40, 41))
    scores = {"general": {"sentences": 500, "p_value": 0.2, "before": before, "after": after}}
    store.runs.add_findings(
        run.id, [Finding(run_id=run.id, correction_id=taught.id, kind=FindingKind.LEARNT, source=MARKUP, after="kite")]
    )
    store.versions.promote(Version(name="v1", base_digest="b", checksums={}, correction_ids=[], taught_words=""))
    store.facts.clear(RETRAINING_REQUEST, store.facts.get(RETRAINING_REQUEST))
    store.runs.change(run.id, decision=Decision.PROMOTED, scores=scores)
    store.runs.change(run.id, chart=draw_chart(store.runs.recent(1), settings.timezone), finished_at=time.time())
    await expect(page.locator("#runs")).to_contain_text("40.0 → 41.0")
    await expect(page.locator("img.chart")).to_have_js_property("naturalWidth", 980)
    assert await fits_a_phone(page)

    await page.get_by_role("button", name="Roll back v1").click()
    await expect(page.locator("#models")).to_contain_text("base serving")
    await page.locator("#runs a").click()
    await expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    assert await page.locator("main img").count() == 0
