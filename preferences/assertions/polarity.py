"""The polarity of an assertion that gives none."""

import re

from longmemory.search.text import spelling
from preferences.terms import FACT, RULE

# Matched in the key without case or accents, inside words too: "foodAllergies", "Nussallergie".
RESTRICTION = re.compile(
    r"all?erg(?!ist|olog)|alerj|anaph[iy]la|intoll?eran|unvertraglich|nietoleranc|uczul"
    r"|restri[ck]|contra.?indica|co?eliac|(?:food|drug|gluten|dairy|lactose|chemical).?sensitiv"
    r"|sensitivities|adverse.?(?:drug.?)?reaction|can.?(?:no)?t.?(?:eat|drink|have|take)"
    r"|(?:medical|health|chronic).?(?:condition|constraint|limit|need|alert)"
    r"|аллерг|алерг|непереносим|αλλεργ|过敏|過敏|忌口|アレルギ|알레르기|알러지|حساسي|एलर्जी|di ung"
)


def default_polarity(key: str) -> str:
    """A second fact would supersede the first, and a second allergy must not."""
    return RULE if RESTRICTION.search(spelling.fold(key)) else FACT
