"""browser.py report PAGE FUNCTION,PERCENT | viewer TRACE: checks made in headless Chromium."""
import json
import re
import shutil
import sys
import tempfile

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import WebDriverWait


def contrast(driver, element):
    def light(name):
        parts = [int(part) / 255 for part in re.findall(r"\d+", element.value_of_css_property(name))[:3]]
        return 0.05 + sum(weight * ((part + 0.055) / 1.055) ** 2.4 for weight, part in zip((0.2126, 0.7152, 0.0722), parts))

    return max(light("color"), light("background-color")) / min(light("color"), light("background-color"))


def check_sorting(driver):
    table = driver.find_element(By.XPATH, "//details[@open]//table[.//th='FileName']")

    def sizes():
        return [int(cell.get_attribute("data-value")) for cell in table.find_elements(By.CSS_SELECTOR, "td:first-child")][:-1]

    heading = table.find_element(By.TAG_NAME, "th")
    assert "\u2195" in driver.execute_script("return getComputedStyle(arguments[0], '::after').content", heading)
    before = sizes()
    heading.click()
    assert sizes() == sorted(before, reverse=True)
    scrolled = driver.execute_script("return scrollY")
    heading.send_keys(" ")
    assert sizes() == sorted(before) != before and driver.execute_script("return scrollY") == scrolled
    assert "(other)" in table.find_element(By.CSS_SELECTOR, "tbody tr:last-child").text and "<script>x=1" in table.text

    changes = driver.find_element(By.XPATH, "//table[.//th='Percent'][.//th='FileName']")
    for _ in range(2):
        changes.find_element(By.XPATH, ".//th[.='Percent']").click()
        blanks = [not cell.text for cell in changes.find_elements(By.CSS_SELECTOR, "td:nth-child(4)")]
        assert blanks == sorted(blanks) and len(set(blanks)) == 2, blanks


def check_tree(driver):
    tree = driver.find_element(By.CSS_SELECTOR, ".trace[open] .tree")
    assert driver.execute_script("""const box = arguments[0].getBoundingClientRect();
        return [...arguments[0].querySelectorAll('.line')].every(line => line.getBoundingClientRect().right <= box.right && !line.title)""", tree)
    assert driver.execute_script("""const tree = arguments[0]; tree.scrollTop = tree.scrollHeight / 2;
        return tree.scrollTop > 0 && Math.abs(tree.querySelector('summary').getBoundingClientRect().top - tree.getBoundingClientRect().top) < 3""", tree)

    def shown():
        return driver.execute_script("return [...arguments[0].querySelectorAll('.leaf')].filter(leaf => leaf.checkVisibility()).length", tree)

    everything = shown()
    search, fold, unfold = driver.find_elements(By.CSS_SELECTOR, ".trace[open] .controls > *")
    fold.click()
    assert shown() == 0
    unfold.click()
    assert shown() == everything > 1
    place = driver.execute_script("return arguments[0].scrollTop = 300", tree)
    search.send_keys("link.exe")
    assert shown() == 1
    search.send_keys(Keys.BACKSPACE * 8, "editor.sln")
    assert shown() == everything
    search.send_keys(Keys.BACKSPACE * 10)
    assert driver.execute_script("return arguments[0].scrollTop", tree) == place


def check_pictures(driver):
    timed = driver.find_elements(By.XPATH, "//details[@open]//*[name()='svg'][*[name()='text' and starts-with(., 'Time (')]]")
    colours = driver.execute_script("""return arguments[0].map(svg => [...svg.querySelectorAll('rect')]
        .find(rect => rect.textContent == 'cl.exe' && rect.getAttribute('width') == '11.0')?.getAttribute('class'))""", timed)
    ticks = driver.execute_script("return arguments[0].map(svg => [...svg.querySelectorAll('text.m')].map(text => text.getAttribute('x') + text.textContent).join())", timed)
    assert len(timed) >= 3 and len(set(colours) - {None}) == 1 and len(set(ticks)) == 1, (colours, ticks)
    assert any("Summed every" in svg.get_attribute("textContent") for svg in timed)
    assert driver.execute_script("""return arguments[0].every(svg => [...svg.querySelectorAll('.spot')].every(spot => [...svg.querySelectorAll('circle')]
        .every(other => other == spot || Math.hypot(other.cx.baseVal.value - spot.cx.baseVal.value, other.cy.baseVal.value - spot.cy.baseVal.value) > 4)))""", timed)

    flame = driver.find_element(By.XPATH, "//details[@open]//*[name()='svg'][*[@class='frame']]")
    function, percent = sys.argv[3].rsplit(",", 1)
    search = flame.find_element(By.CSS_SELECTOR, "input")
    search.send_keys(function)
    assert flame.find_element(By.CSS_SELECTOR, ".found").get_attribute("textContent") == percent + "% of all", (percent, flame.find_element(By.CSS_SELECTOR, ".found").text)
    search.send_keys(Keys.ENTER)
    frame = driver.switch_to.active_element
    rect = frame.find_element(By.CSS_SELECTOR, "rect")
    assert function in frame.get_attribute("textContent")
    assert driver.execute_script("const box = arguments[0].getBoundingClientRect(); return box.top >= 0 && box.bottom <= innerHeight", rect)
    narrow = float(rect.get_attribute("width"))
    ActionChains(driver).send_keys(Keys.ENTER).perform()
    assert narrow < 900 < float(rect.get_attribute("width"))
    ActionChains(driver).send_keys(Keys.ESCAPE, Keys.ARROW_UP).perform()
    assert abs(float(rect.get_attribute("width")) - narrow) < 0.01 and driver.switch_to.active_element != frame


def check_report(driver, path):
    for scheme in "light", "dark":
        driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        driver.get("file://" + path)
        text = driver.find_element(By.TAG_NAME, "body").text
        assert "Change in Count" in text and "recorded 2026-01-15" in text and not re.search(r"\d{4}\.\d{4} ms", text)
        assert "largest of" not in driver.find_element(By.CSS_SELECTOR, "#changes ~ .result").text
        assert contrast(driver, driver.find_element(By.CLASS_NAME, "fail")) >= 4.5
        assert driver.execute_script("return [...document.querySelectorAll('a')].every(link => document.querySelector(link.hash))")
        for width in 375, 768, 1200:
            driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {"width": width, "height": 700, "deviceScaleFactor": 1, "mobile": False})
            assert driver.execute_script("""return document.documentElement.scrollWidth <= innerWidth &&
                [...document.querySelectorAll('td')].every(cell => cell.getBoundingClientRect().right <= innerWidth) &&
                [...document.querySelectorAll('svg')].every(svg => svg.getBoundingClientRect().right <= innerWidth) &&
                [...document.querySelectorAll('.tree summary')].every(line => innerWidth > 800 || line.scrollHeight <= line.clientHeight + 1)"""), width
        check_sorting(driver)
        check_tree(driver)
        check_pictures(driver)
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
