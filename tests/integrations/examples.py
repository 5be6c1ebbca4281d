import re

from tests.servers import ROOT


def code_of(page, language, url):
    """A page's blocks in one language, as a program for the server at `url`."""
    blocks = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)
    return "".join(blocks).replace("http://127.0.0.1:8080", url)
