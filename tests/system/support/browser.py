"""Chromium on the sandbox's Horizon. Screenshots go to build/screenshots."""

import re
import shutil
import uuid
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from playwright.sync_api import expect, sync_playwright

from overcloud_pack.sandbox.launch.accounts import ensure

SCREENSHOTS = Path(__file__).parents[3] / "build" / "screenshots"
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
PATIENCE_MS = 90_000

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium():
    program = shutil.which("chromium")
    assert program, "Install Chromium, as in: apt-get install chromium"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        yield browser
        browser.close()


class Visitor:
    """One user's browser window on the Plans panel."""

    def __init__(self, browser, address, user, first_page="/project/plans/"):
        self.page = browser.new_page(base_url=address, viewport={"width": 1280, "height": 800})
        self.page.set_default_timeout(PATIENCE_MS)
        self.main = self.page.locator(".plans")
        self.page.goto(f"/auth/login/?next={first_page}")
        self.page.fill("#id_username", user.name)
        self.page.fill("#id_password", user.password)
        self.page.click("#loginBtn")
        self.page.wait_for_url(lambda url: "/auth/" not in url)

    def open(self, path=""):
        return self.page.goto(f"/project/plans/{path}")

    def click(self, text, within=None):
        """Press a link or a button, and wait for the page that ends the work."""
        place = within or self.main
        # An icon's glyph is part of a button's name.
        name = re.compile(rf"^\W*{re.escape(text)}\s*$")
        target = place.get_by_role("link", name=name).or_(place.get_by_role("button", name=name))
        with self.page.expect_navigation():
            target.first.click()
        expect(self.page.locator(".plans:not(:has([data-plans-waiting]))")).to_be_visible()
        self.page.wait_for_load_state()

    def row(self, name):
        return self.main.locator(f'tr[data-object-id="{name}"]')

    def act(self, name, text):
        """Choose one of a row's actions, from its menu unless it is the first."""
        row = self.row(name)
        if not row.get_by_role("link", name=text, exact=True).count():
            row.locator(".dropdown-toggle").click()
        self.click(text, row)

    def fill(self, **values):
        for field, value in values.items():
            self.page.fill(f"#id_{field}", str(value))

    def upload(self, field, content, name="file"):
        self.page.set_input_files(f"#id_{field}", {"name": name, "mimeType": "text/plain", "buffer": content})

    def review(self):
        self.click("Review Change")
        return self.main.locator(".plans-review")

    def store(self, *in_diff):
        """Review the change, see these words in its diff, and store it."""
        review = self.review()
        assert review.count(), self.main.inner_text()
        for text in in_diff:
            assert text in review.inner_text()
        self.click("Store Change")
        assert self.page.locator(".messages .alert-success").count(), self.main.inner_text()

    def problem(self, field):
        return self.page.locator(f"#id_{field}_error").inner_text()

    def text(self):
        return self.main.inner_text()

    def shoot(self, name):
        for width, suffix in ((390, "-narrow"), (1280, "")):
            self.page.set_viewport_size({"width": width, "height": 800})
            path = SCREENSHOTS / f"plans-{name}{suffix}.png"
            self.page.screenshot(path=path, animations="disabled", full_page=True)
            assert self.page.evaluate("document.documentElement.scrollWidth") <= width, f"{path} is too wide."

    def preview(self, name):
        self.open(f"{name}/deploy/")
        self.click("Preview Deployment")

    def submit(self, text):
        self.click(text, self.main.locator(".plans-buttons"))

    def accept_losses(self, name):
        for box in self.main.get_by_label("I accept the losses").all():
            box.check()
        self.fill(confirmation=name)

    def await_state(self, state):
        """Of the deployment that is shown. The page is not reloaded."""
        expect(self.main.locator(".plans-current .label")).to_have_text(state)


@contextmanager
def colleague_of(tenant):
    """A second member of the tenant's project."""
    user = SimpleNamespace(name=f"{tenant.name}-colleague", password=uuid.uuid4().hex)
    user_id = ensure(
        tenant.keystone, "user", {"name": user.name, "domain_id": "default"}, password=user.password
    )
    role = ensure(tenant.keystone, "role", {"name": "member"})
    tenant.keystone.put(f"/projects/{tenant.project_id}/users/{user_id}/roles/{role}")
    user.id = user_id
    yield user
    tenant.keystone.delete(f"/users/{user_id}")
