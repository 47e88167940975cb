"""Attaches Selenium to a browser that `lopper launch` started, and works the popup as a user does."""

import json
import shutil
import socket
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

import product
import websocket
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, TimeoutException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

ROOT = Path(__file__).parent.parent
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
MARKED = "return document.documentElement.childElementCount > 2"
IN_SURFACE = """
const [url, expression] = arguments;
const { views } = WebExtensionPolicy.getByID("agent@lopper.dev").extension;
const view = [...views].find((view) => view.viewType !== "tab" && view.uri.spec === url);
if (!view) return null;
const manager = view.xulBrowser.messageManager;
const script = `{
    const input = content.windowUtils.setHandlingUserInput(true);
    const sandbox = Cu.Sandbox(content, {sandboxPrototype: content});
    try {
        sendAsyncMessage("lopper-test", Cu.evalInSandbox(${JSON.stringify(expression)}, sandbox) ?? null);
    } finally {
        input.destruct();
    }
}`;
return new Promise((resolve) => {
    manager.addMessageListener("lopper-test", ({ data }) => resolve(data));
    manager.loadFrameScript(`data:,${encodeURIComponent(script)}`, false);
});
"""


class Popup:
    """The popup's page in a window of its own, about the page in the browser's first tab."""

    def __init__(self, driver, origin):
        self.driver, self.origin = driver, origin
        self.page, self.window = driver.current_window_handle, None

    def open(self, view="run"):
        self.close()
        self.driver.switch_to.new_window("window")
        self.window = self.driver.current_window_handle
        self.driver.set_window_size(520, 760)
        self.driver.get(f"{self.origin}/popup/popup.html")
        self.until(lambda: self.text("#about", hidden=True))
        self.click(f"#tab-{view}")

    def close(self):
        if self.window:
            self.driver.switch_to.window(self.window)
            self.driver.close()
            self.driver.switch_to.window(self.page)
            self.window = None

    @contextmanager
    def on_page(self):
        self.driver.switch_to.window(self.page)
        try:
            yield self.driver
        finally:
            self.driver.switch_to.window(self.window or self.page)

    def until(self, condition, seconds=10):
        wait = WebDriverWait(self.driver, seconds, 0.05, [StaleElementReferenceException])
        try:
            return wait.until(lambda _: condition())
        except TimeoutException:
            raise AssertionError(f"still not so after {seconds} s:\n{self.text('body')}") from None

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector, saying=""):
        def usable(element):
            return saying in element.text and element.is_displayed() and element.is_enabled()

        return self.until(lambda: next(filter(usable, self.all(selector)), None))

    def click(self, selector, saying=""):
        self.until(lambda: self.find(selector, saying).click() or True)

    def type(self, selector, text):
        field = self.find(selector)
        field.clear()
        field.send_keys(text.replace("\n", Keys.ENTER))

    def text(self, selector, hidden=False):
        script = """return [...document.querySelectorAll(arguments[0])]
            .map((found) => arguments[1] ? found.textContent : found.checkVisibility() ? found.innerText : "")
            .join("\\n")"""
        return self.driver.execute_script(script, selector, hidden)

    def says(self, selector, text, seconds=10):
        return self.until(lambda: text in self.text(selector), seconds)

    def call(self, expression):
        """The value of an expression, which may await, in the popup's page."""
        script = f"(async () => ({expression}))().then(arguments[0], (error) => arguments[0](`${{error}}`))"
        return self.driver.execute_async_script(script)

    def point_at(self, element):
        """Moves the pointer onto an element of the page once the picker follows it."""

        def followed():
            ActionChains(self.driver, 0).move_to_element(element).move_by_offset(1, 1).perform()
            return self.driver.execute_script(MARKED)

        self.until(followed)
        return ActionChains(self.driver, 0)

    def darken(self):
        if self.driver.name == "firefox":
            self._in_firefox('gBrowser.selectedBrowser.browsingContext.prefersColorSchemeOverride = "dark"')
        else:
            dark = {"name": "prefers-color-scheme", "value": "dark"}
            self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [dark]})
        self.until(lambda: self.call('matchMedia("(prefers-color-scheme: dark)").matches'))

    def press_stop_shortcut(self):
        if self.driver.name == "firefox":
            with self.driver.context(self.driver.CONTEXT_CHROME):
                self.all(":root")[0].send_keys(Keys.ALT, Keys.SHIFT, "k")
        else:
            key = {"key": "K", "code": "KeyK", "windowsVirtualKeyCode": 75, "nativeVirtualKeyCode": 75}
            pressed = {"type": "rawKeyDown", "modifiers": 1 | 8, **key}
            self.driver.execute_cdp_cmd("Input.dispatchKeyEvent", pressed)

    def open_from_toolbar(self):
        [tab] = self.call('await chrome.tabs.query({url: "http://*/*"})')
        self.call(f"await chrome.windows.update({tab['windowId']}, {{focused: true}})")
        self.call(f"await chrome.action.openPopup({{windowId: {tab['windowId']}}})")

    def in_surface(self, fragment, expression):
        """Evaluates, as at a click, in the toolbar's popup or the side panel, which Selenium does not list."""
        if self.driver.name == "firefox":
            return self._in_firefox(IN_SURFACE, f"{self.origin}/popup/popup.html{fragment}", expression)

        def target():
            targets = self.driver.execute_cdp_cmd("Target.getTargets", {})["targetInfos"]
            url = f"{self.origin}/popup/popup.html{fragment}"
            return next((it for it in targets if it["url"] == url and it["targetId"] != self.window), None)

        address = self.driver.capabilities["goog:chromeOptions"]["debuggerAddress"]
        url = f"ws://{address}/devtools/page/{self.until(target)['targetId']}"
        with closing(websocket.create_connection(url, timeout=10, suppress_origin=True)) as line:
            asked = {"expression": expression, "userGesture": True, "returnByValue": True}
            line.send(json.dumps({"id": 1, "method": "Runtime.evaluate", "params": asked}))
            return json.loads(line.recv()).get("result", {}).get("result", {}).get("value")

    def violations(self):
        if not self.driver.execute_script("return 'axe' in window"):
            self.driver.execute_script(AXE.read_text())
        return self.call(
            "(await window.axe.run()).violations.map((it) => [it.id, it.nodes.map((node) => node.html)])"
        )

    def _in_firefox(self, script, *arguments):
        with self.driver.context(self.driver.CONTEXT_CHROME):
            return self.driver.execute_script(script, *arguments)


@contextmanager
def attached(browser):
    """A launched browser and its popup. The driver's port is opened for these tests only."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    flags = {
        "chromium": ["--remote-debugging-port=0"],
        "firefox": ["--marionette", "--remote-allow-system-access"],
    }
    arguments = {browser: [*product.BROWSER_ARGS[browser], *flags[browser]]}
    preferences = json.dumps({"marionette.port": port})
    with (
        mock.patch.dict(product.BROWSER_ARGS, arguments),
        mock.patch.dict("os.environ", MOZ_MARIONETTE_PREF_STATE_ACROSS_RESTARTS=preferences),
        product.launched(browser) as lopper,
    ):
        profile = Path(lopper.env["LOPPER_HOME"], "profiles", browser)
        driver, origin = _chromium(profile) if browser == "chromium" else _firefox(port)
        try:
            yield lopper, Popup(driver, origin)
        finally:
            driver.service.stop()


def _chromium(profile):
    options = webdriver.ChromeOptions()
    options.debugger_address = f"127.0.0.1:{(profile / 'DevToolsActivePort').read_text().split()[0]}"
    driver = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    [origin] = json.loads((ROOT / "manifest" / "host.chromium.json").read_text())["allowed_origins"]
    return driver, origin.rstrip("/")


def _firefox(port):
    arguments = ["--connect-existing", "--marionette-port", str(port)]
    driver = webdriver.Firefox(
        service=webdriver.FirefoxService(shutil.which("geckodriver"), service_args=arguments)
    )
    with driver.context(driver.CONTEXT_CHROME):
        host = driver.execute_script(
            'return WebExtensionPolicy.getByID("agent@lopper.dev").mozExtensionHostname'
        )
    return driver, f"moz-extension://{host}"
