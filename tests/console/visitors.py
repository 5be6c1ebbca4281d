"""Uses the console as a browser without scripts would."""

from urllib.parse import urljoin

import lxml.html
from django.contrib.auth.models import User
from django.test import Client

from longmemory.console.models import Membership

PASSWORD = "a long and odd phrase"


def make_staff(name, *tenants, **flags):
    user = User.objects.create_user(name, password=PASSWORD, is_staff=True, **flags)
    Membership.objects.bulk_create(Membership(user=user, tenant=tenant) for tenant in tenants)
    return user


class Page:
    def __init__(self, visitor, response):
        assert response.status_code in (200, 201), response.status_code
        self.visitor, self.address = visitor, response.wsgi_request.get_full_path()
        self.html = response.content.decode()
        self.root = lxml.html.fromstring(self.html)
        self.main = self.root.xpath("//*[@id='main'] | //body[not(//*[@id='main'])]")[0]
        self.text = " ".join(self.main.text_content().split())

    def texts(self, xpath):
        return [" ".join(node.text_content().split()) for node in self.main.xpath(xpath)]

    def follow(self, text):
        links = [a for a in self.main.iter("a") if text in a.text_content()]
        assert links, f"No link has {text!r}: {self.text}"
        target = links[0].get("href")
        return self.visitor.open(self.address.partition("?")[0] * (target[0] == "?") + target)

    def submit(self, button="Save", **changes):
        """Send the form with that button, with its hidden and filled-in fields."""
        pressed = self.main.xpath("//button[contains(., $text)]", text=button)[0]
        form = pressed.xpath("ancestor::form | id(@form)")[0]
        data = {}
        for name, value in form.form_values():
            is_area = form.xpath(".//textarea[@name=$name]", name=name)
            data.setdefault(name, []).append(value.removeprefix("\n") if is_area else value)
        data |= {pressed.get("name"): ""} if pressed.get("name") else {}
        return self.visitor.post(urljoin(self.address, form.get("action")), data | changes)

    def agree(self):
        """Answer the admin's own question before a deletion."""
        return self.submit("Yes, I")


class Visitor:
    def __init__(self, user=None):
        self.user, self.client = user, Client(headers={"host": "localhost"})
        if user:
            self.client.force_login(user)

    def open(self, address, **query):
        return Page(self, self.client.get(address, query or None, follow=True))

    def post(self, address, data):
        return Page(self, self.client.post(address, data, follow=True))

    def fetch(self, address):
        response = self.client.get(address)
        assert response.status_code == 200, address
        return response.content if response["Content-Type"].startswith("text/html") else None

    def user_page(self, name="ann"):
        return self.open("/admin/users/").follow(name)

    def sign_in(self, name, password=PASSWORD, **options):
        credentials = {"username": name, "password": password}
        return self.client.post("/admin/login/", credentials, **options)
