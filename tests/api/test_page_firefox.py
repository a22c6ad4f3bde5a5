"""The page's main path in the system's Firefox, which Playwright can't drive, through WebDriver BiDi."""

import json
import os
import re
import shutil
import subprocess
from itertools import count

import pytest
from support.commands import LAW

import precog
from precog.core.storage import ledger

pytestmark = pytest.mark.slow
ENTER = "\ue007"
# The browser's own services are off. No name resolves and there is no proxy, so any that remain reach nothing.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "nimbus.rollouts.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
}
TEXTS_ONCE_PRESENT = """async (selector, words) => {
  for (let tries = 0; tries < 300; tries += 1) {
    const texts = [...document.querySelectorAll(selector)].map((element) => element.textContent);
    if (texts.some((text) => text.includes(words))) return JSON.stringify(texts);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  throw new Error(`no ${selector} has ${words}; the page says: ${document.body.innerText}`);
}"""


class FirefoxTab:
    def __init__(self, socket):
        self.socket = socket
        self.ids = count()
        self.errors = []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        # In the first tab the address bar has the focus, and no key would press a button.
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(timeout=180)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def run(self, function, *texts):
        arguments = [{"type": "string", "value": text} for text in texts]
        settings = {"target": {"context": self.context}, "awaitPromise": True}
        outcome = self.send("script.callFunction", functionDeclaration=function, arguments=arguments, **settings)
        assert outcome["type"] == "success", (outcome["exceptionDetails"]["text"], self.errors)
        return outcome["result"].get("value")

    def texts(self, selector, words=""):
        """Wait until an element has these words, and return the text of each that the selector matches."""
        return json.loads(self.run(TEXTS_ONCE_PRESENT, selector, words))

    def type(self, selector, text):
        self.texts(selector)
        self.run("(selector) => document.querySelector(selector).focus()", selector)
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self.send(
            "input.performActions", context=self.context, actions=[{"type": "key", "id": "keys", "actions": keys}]
        )


@pytest.fixture
def firefox(tmp_path):
    client = pytest.importorskip("websockets.sync.client")
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("no Firefox; install firefox-esr")
    profile = tmp_path / "profile"
    profile.mkdir()
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    # Without this variable, Firefox ignores the preference for the server of its settings.
    environment = os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = next(filter(None, (re.search(r"ws://127\.0\.0\.1:\d+", line) for line in process.stderr)))
            with client.connect(f"{found[0]}/session", proxy=None, open_timeout=120) as socket:
                yield FirefoxTab(socket)
        finally:
            process.terminate()


def test_forecast_narrow_reload_chart_commit_and_settle(firefox, address):
    description = " ".join(LAW.split())
    firefox.send("browsingContext.navigate", context=firefox.context, url=address, wait="complete")
    firefox.type("#description-a", description)
    firefox.type("#model", f"GPT-4o{ENTER}")
    firefox.type("#ask", ENTER)
    firefox.texts("#status", "is ready")
    firefox.type("#evidence-result", f"17/50 right{ENTER}")
    firefox.texts("#results", "17/50")

    firefox.send("browsingContext.reload", context=firefox.context, wait="complete")
    (made,) = precog.forecast(description, ["GPT-4o"], pilot=(17, 50)).forecasts
    assert firefox.texts("#intervals td.score b") == [f"{made.score:.0f}"]
    firefox.type("#reach", f"50{ENTER}")
    assert "GPT-4o" in [name.split(":")[0] for name in firefox.texts("#catalogue-chart .name")]

    firefox.type("#name", f"law{ENTER}")
    firefox.type("#committed a", ENTER)
    firefox.type("#entries td button", ENTER)
    firefox.texts("#settle-title", "Enter the result")
    firefox.type("#measured", f"3/8{ENTER}")
    firefox.texts("#entries td.result b", "37.5")
    assert [(entry.score, entry.measured, entry.items) for entry in ledger.entries()] == [(made.score, 37.5, 8)]
    assert not firefox.errors
