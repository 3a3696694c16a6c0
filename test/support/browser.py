"""A real browser on the trainer's page."""

import re
import shutil
import time

from selenium import webdriver
from selenium.webdriver.common.by import By

from lapsim_ros.cli.benchmark.chromium import chromium_flags, find_chromium

NO_BROWSER = "no browser is installed; run `sudo apt install chromium chromium-driver`"
DEADLINE = 60.0


def has_browser():
    return bool(find_chromium() and shutil.which("chromedriver"))


def link_in(output):
    found = re.findall(r"Open the trainer at (\S+)\n", output)
    return found[-1] if found else None


class Browser:
    """`idle` is called between two looks at the page."""

    def __init__(self, profile, camera=None, flags=(), idle=lambda: time.sleep(0.1)):
        options = webdriver.ChromeOptions()
        options.binary_location = find_chromium()
        for flag in (*chromium_flags(profile, camera), *flags):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        service = webdriver.ChromeService(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(options, service)
        self._idle = idle

    def close(self):
        self.driver.quit()

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def text(self, selector="body"):
        """What can be seen of an element; nothing if it is hidden or not there."""
        return self.run(
            "const it = document.querySelector(arguments[0]);"
            "return it?.checkVisibility() ? it.innerText : '';",
            selector,
        )

    def wait_for(self, condition, seconds=DEADLINE):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, f"it never came; the page reads:\n{self.text()}"
            self._idle()
        return value

    def wait_for_text(self, words, selector="body"):
        self.wait_for(lambda: words in self.text(selector))

    def find(self, label):
        """The button, link or choice that a user would know by its words."""

        def shown():
            kinds = "self::button or self::a or self::label"
            path = f"//*[{kinds}][.//text()[normalize-space()='{label}']]"
            every = self.driver.find_elements(By.XPATH, path)
            return next((it for it in every[::-1] if it.is_displayed() and it.is_enabled()), None)

        return self.wait_for(shown)

    def click(self, label):
        self.find(label).click()

    def type_name(self, name):
        field = self.find("Your name").find_element(By.TAG_NAME, "input")
        field.clear()
        field.send_keys(name)

    def key(self, key, kind):
        """Press (`keyDown`) or let go (`keyUp`) a key, by the page's name for it."""
        named = {"space": " ", "escape": "Escape"}
        named |= {way: f"Arrow{way.title()}" for way in ("left", "right", "up", "down")}
        event = {"type": kind, "key": named.get(key, key)}
        event["code"] = f"Key{key.upper()}" if len(key) == 1 else named[key].replace(" ", "Space")
        self.driver.execute_cdp_cmd("Input.dispatchKeyEvent", event)

    def press(self, key):
        self.key(key, "keyDown")
        self.key(key, "keyUp")

    def errors(self):
        """What the page's scripts, or its security policy, have complained of."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
