"""Headless Chromium, found on PATH."""

import shutil

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)
