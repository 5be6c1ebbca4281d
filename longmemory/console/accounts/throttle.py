"""Failed sign-ins, counted in the database so that every worker and node agrees."""

from datetime import timedelta

from django.conf import settings
from django.utils.crypto import salted_hmac

from longmemory.console.models import LoginAttempt
from longmemory.core import clock
from longmemory.core.db.transactions import writing
from longmemory.core.errors import RateLimited

MINUTES = 5
TRIES_A_NAME, TRIES_AN_ADDRESS = 5, 50


def begin_attempt(*, name: str, address: str) -> None:
    """Count it before the password is checked, so that parallel guesses gain nothing."""
    attempt = LoginAttempt(name=hashed(name), address=hashed(address))
    with writing("sign-in"):
        LoginAttempt.objects.filter(at__lt=clock.now() - timedelta(minutes=MINUTES)).delete()
        if is_one_too_many(attempt):
            raise RateLimited(f"Too many failed sign-ins. Try again in {MINUTES} minutes.")
        attempt.save()


def is_one_too_many(attempt: LoginAttempt) -> bool:
    if LoginAttempt.objects.filter(name=attempt.name).count() >= TRIES_A_NAME:
        return True
    # Behind a proxy everyone has its address, and one guesser would lock them all out.
    from_there = LoginAttempt.objects.filter(address=attempt.address)
    return not settings.CONFIG.tls_proxy and from_there.count() >= TRIES_AN_ADDRESS


def clear_attempts(*, name: str) -> None:
    with writing("sign-in"):
        LoginAttempt.objects.filter(name=hashed(name)).delete()


def hashed(text: str) -> str:
    return salted_hmac("sign-in", text, algorithm="sha256").hexdigest()
