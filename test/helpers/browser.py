"""browser.py report PAGE | viewer TRACE: checks made in headless Chromium."""
import json
import shutil
import sys
import tempfile

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait


def check_report(driver, path):
    driver.get("file://" + path)
    table = driver.find_element(By.CSS_SELECTOR, ".trace[open] table")

    def sizes():
        return [int(cell.get_attribute("data-value")) for cell in table.find_elements(By.CSS_SELECTOR, "td:first-child")]

    heading = table.find_element(By.TAG_NAME, "th")
    before = sizes()
    heading.click()
    assert sizes() == sorted(before, reverse=True)
    heading.click()
    assert sizes() == sorted(before) != before

    leaf = driver.find_element(By.CSS_SELECTOR, ".trace[open] .tree .leaf")
    assert leaf.is_displayed()
    driver.find_element(By.CSS_SELECTOR, ".trace[open] .tree summary").click()
    assert not driver.execute_script("return arguments[0].checkVisibility()", leaf)

    assert "<script>x=1" in table.text and len(driver.find_elements(By.TAG_NAME, "script")) == 1
    assert not driver.get_log("browser")
    events = (json.loads(entry["message"])["message"] for entry in driver.get_log("performance"))
    requests = {event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent" and event["params"]["documentURL"].startswith("file:")}
    assert {url for url in requests if not url.startswith("data:")} == {"file://" + path}, requests


def check_viewer(driver, path):
    """The engine of the Performance panel in Chromium's developer tools."""
    driver.get("devtools://devtools/bundled/inspector.html")
    with open(path, encoding="utf-8") as file:
        print(driver.execute_async_script("""
            const [text, done] = arguments;
            import("./models/trace/trace.js").then(async Trace => {
                const model = Trace.TraceModel.Model.createWithAllHandlers();
                await model.parse(JSON.parse(text).traceEvents);
                const parsed = model.parsedTrace();
                const threads = [...(parsed.data ?? parsed).Renderer.processes.values()].flatMap(process => [...process.threads.values()]);
                const slices = threads.flatMap(thread => thread.entries).filter(entry => entry.ph === "X");
                done(`${slices.length} slices, ${Math.max(...threads.map(thread => thread.tree?.maxDepth ?? 0))} deep`);
            }).catch(error => done(String(error)));""", file.read()))


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update",
                     "disable-sync", "disable-dev-shm-usage", "user-data-dir=" + profile, "no-sandbox"]:
            options.add_argument("--" + flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
            {"report": check_report, "viewer": check_viewer}[sys.argv[1]](driver, sys.argv[2])


main()
