"""A tab that Playwright does not watch. Its record of the network would keep every frame in the tab's memory."""

import json
import time
from itertools import count
from typing import Any

from playwright.sync_api import Browser

from .viewing import PATIENCE_MS, PROBE, VIEWPORT


class BareTab:
    def __init__(self, browser: Browser, url: str) -> None:
        self._browser, self._numbers = browser.new_browser_cdp_session(), count(1)
        self._answers: dict[int | None, dict[str, Any]] = {}
        self._browser.on("Target.receivedMessageFromTarget", self._receive)
        context = self._browser.send("Target.createBrowserContext")
        target = self._browser.send("Target.createTarget", context | {"url": "about:blank"})
        self._session = self._browser.send("Target.attachToTarget", target)
        self._send("Emulation.setDeviceMetricsOverride", **VIEWPORT, deviceScaleFactor=1, mobile=False)
        self._send("Page.enable")
        self._send("Page.addScriptToEvaluateOnNewDocument", source=PROBE.read_text())
        self._send("Page.navigate", url=url)

    def evaluate(self, expression: str) -> Any:
        answer = self._send("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def wait_for(self, expression: str) -> None:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not self.evaluate(expression):
            assert time.monotonic() < deadline, expression
            time.sleep(0.2)

    def press_space(self) -> None:
        for kind in "keyDown", "keyUp":
            self._send("Input.dispatchKeyEvent", type=kind, key=" ", code="Space")

    def _receive(self, event: dict[str, str]) -> None:
        message = json.loads(event["message"])
        self._answers[message.get("id")] = message

    def _send(self, method: str, **parameters: object) -> dict[str, Any]:
        message = json.dumps({"id": (number := next(self._numbers)), "method": method, "params": parameters})
        self._browser.send("Target.sendMessageToTarget", self._session | {"message": message})
        while number not in self._answers:
            time.sleep(0.02)
            self._browser.send("Browser.getVersion")  # events arrive only during a call
        return dict(self._answers.pop(number)["result"])
