"""The framework floor: a DRF view that validates a search request and does nothing else."""

import django
from django.conf import settings

settings.configure(
    SECRET_KEY="floor",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth"],
    MIDDLEWARE=[
        "django.middleware.security.SecurityMiddleware",
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    REST_FRAMEWORK={
        "DEFAULT_AUTHENTICATION_CLASSES": [],
        "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    },
)
django.setup()

from django.core.wsgi import get_wsgi_application  # noqa: E402
from django.urls import path  # noqa: E402
from rest_framework import serializers  # noqa: E402
from rest_framework.request import Request  # noqa: E402
from rest_framework.response import Response  # noqa: E402
from rest_framework.views import APIView  # noqa: E402


class SearchRequest(serializers.Serializer):
    user_id = serializers.CharField()
    query = serializers.CharField()
    accuracy = serializers.ChoiceField(["standard", "high"], required=False)
    memories = serializers.IntegerField(required=False)
    events = serializers.IntegerField(required=False)
    documents = serializers.IntegerField(required=False)
    limit = serializers.IntegerField(required=False)
    at = serializers.DateTimeField(required=False)
    persons = serializers.ListField(child=serializers.CharField(), required=False)
    domains = serializers.ListField(child=serializers.CharField(), required=False)


class Search(APIView):
    def post(self, request: Request) -> Response:
        SearchRequest(data=request.data).is_valid(raise_exception=True)
        return Response({"memories": []})


urlpatterns = [path("v1/search", Search.as_view())]
application = get_wsgi_application()
