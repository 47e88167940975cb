"""Takes the pictures of the popup in docs/images, from a real run. LOPPER_MODEL names the model."""

import json
import os
import time
from pathlib import Path

from popup_driver import ROOT, Popup, attached
from selenium.webdriver.common.by import By
from site_server import serving

GOAL = 'Enter "Ann Lee" as the name and ann@example.com as the email. Keep me informed. Then book the table'
HEIGHT = 690
STYLE = """body { margin: 0; padding: 20px; display: flex; gap: 20px; background: #e9eeea }
img { height: calc(100vh - 40px); border-radius: 10px; box-shadow: 0 2px 12px #0003 }"""


def resize(popup: Popup, width: int, height: int, scale: float) -> None:
    metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
    popup.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def picture(popup: Popup, view: str | None = None, width: int = 440) -> tuple[int, str]:
    resize(popup, width, HEIGHT, 1.5)
    if view:
        popup.click(f"#tab-{view}")
    time.sleep(1)
    return width, popup.driver.get_screenshot_as_base64()


def save(popup: Popup, name: str, pictures: list[tuple[int, str]]) -> None:
    images = "".join(f'<img src="data:image/png;base64,{data}">' for _, data in pictures)
    popup.driver.get("about:blank")
    popup.driver.execute_script("document.write(arguments[0])", f"<style>{STYLE}</style>{images}")
    resize(popup, sum(width + 20 for width, _ in pictures) + 20, HEIGHT + 40, 1.25)
    popup.driver.save_screenshot(ROOT / "docs" / "images" / f"{name}.png")


def main() -> None:
    model = os.environ.pop("LOPPER_MODEL")
    with attached("chromium") as (lopper, popup), serving(ROOT / "examples" / "demo") as site:
        lopper.open(f"{site.origin}/index.html")
        popup.open()
        first_run = picture(popup)
        popup.darken()
        settings = picture(popup, "settings")
        Path(lopper.env["LOPPER_HOME"], "settings.toml").write_text(f"model = {json.dumps(model)}\n")

        # The first step loads the model and the encoder, which is not what the pictures are about.
        lopper("step", "Where do I find you?", seconds=120)

        popup.open("page")
        page = picture(popup)
        popup.click("#boxes")
        popup.click("#pick")
        with popup.on_page() as tab:
            resize(popup, 620, HEIGHT, 1.5)
            popup.point_at(tab.find_element(By.NAME, "day")).click().perform()
            marked = picture(popup, width=620)
        picked = picture(popup)

        popup.open()
        popup.type("#goal", GOAL)
        popup.click("#start")
        popup.says("#questions", "Book table", 300)
        question = picture(popup)
        popup.click("#questions button", "Allow")
        popup.says("#result", "Done", 60)
        run = picture(popup)
        popup.click(".step", "Subscribe")
        prompt = picture(popup)
        popup.click("#tab-try")
        popup.type("#try-goal", "When are you open?")
        popup.click("#retry")
        popup.until(lambda: popup.all(".side.differs"), 120)
        popup.darken()
        tried = picture(popup)

        save(popup, "popup", [run, prompt, page])
        save(popup, "popup-questions", [question, first_run])
        save(popup, "popup-pick", [marked, picked])
        save(popup, "popup-try", [tried, settings])


if __name__ == "__main__":
    main()
