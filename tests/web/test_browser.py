import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from allelebase.service.replaying import replay
from tests.conftest import need
from tests.processes import serving
from tests.samples import long_form


@pytest.fixture
def page(reference_copy):
    """Signed in. It fails the test on a console error, a dialog, or a request to another host."""
    chromium = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with serving(reference_copy) as server, sync_playwright() as playwright:
        page, faults = playwright.chromium.launch(executable_path=chromium).new_page(base_url=server.url), []
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda r: r.url.startswith((server.url, "data:", "blob:")) or faults.append(r.url))
        page.goto(re.search(r"http\S+link=\S+", server.log.read_text())[0])
        yield page
        assert faults == []


def test_find_an_unseen_allele_by_keyboard(page):
    page.goto("/")
    page.get_by_label("Find a population or a locus").fill("tho1")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="TH01").press("Enter")
    expect(page.locator(".scatterlayer .point").first).to_be_visible()
    page.get_by_label("Look up any allele").fill("12")
    page.keyboard.press("Enter")
    expect(page.locator("#explanation")).to_contain_text("not seen")
    expect(page.locator(".legend")).to_contain_text("Posterior")


def test_import_look_and_retract_with_hostile_names(page, write):
    name = '<img src=x onerror=alert(1)><a href="/">'
    page.get_by_label("File", exact=True).set_input_files(
        write(long_form({(name, "x", "<b>bold</b>"): 3, (name, "x", "a"): 5}))
    )
    page.get_by_role("button", name="Check the file").click()
    expect(page.locator("#outcome")).to_contain_text(name)
    assert page.request.get("/health").json()["revision"] == 3
    page.get_by_role("button", name="Import it").click()
    expect(page.locator("#outcome")).to_contain_text("Imported at revision 4")
    page.goto("/locus?locus=x")
    expect(page.locator(".legend")).to_have_text(name)
    expect(page.locator(".xaxislayer-above")).to_contain_text("<b>bold</b>")
    page.get_by_role("link", name="History").click()
    page.get_by_role("link", name="Retract lab").click()
    page.get_by_label("Reason").fill("a test")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("5. Retracted lab")


def test_match_a_profile(page):
    page.get_by_role("link", name="Match").click()
    page.get_by_label("Profile").fill("TH01 9.3 12\nAMEL X Y")
    page.get_by_label("NIST Caucasian").check()
    page.get_by_label("Prior", exact=True).select_option("uniform")
    page.get_by_role("button", name="Calculate").click()
    for words in ("0.008603", "12 unseen", "Left out: AMEL"):
        expect(page.locator("article")).to_contain_text(words)
    assert page.url.endswith("/match")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the receipt").click()
    assert replay(json.loads(download.value.path().read_text())).agrees
    page.emulate_media(media="print")
    expect(page.get_by_label("Profile")).to_be_hidden()


def test_pages_fit_a_phone_and_the_explorer_works_offline(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for path in (
        "/",
        "/locus?locus=SE33&scale=log",
        "/population?population=NIST+Asian",
        "/bayes",
        "/bayes/discrete",
        "/import",
    ):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    page.goto("/docs")
    expect(page.locator("#explorer")).to_contain_text("/api/v1/probability")
