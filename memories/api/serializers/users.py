from rest_framework import serializers

from longmemory.core.http import fields


class User(serializers.Serializer):
    id = serializers.CharField(source="name")
    user_id = serializers.CharField(source="name", help_text="The same as `id`.")
    memory_store_id = serializers.CharField(
        source="store.public_id", allow_null=True, help_text="Their own store, once they have one."
    )
    created_at = fields.Stamp(allow_null=True, help_text="Null for a user with no data.")


class Counts(serializers.Serializer):
    memories = serializers.IntegerField()
    versions = serializers.IntegerField()
    people = serializers.IntegerField()
    preferences = serializers.IntegerField()
    events = serializers.IntegerField()
    documents = serializers.IntegerField()
    tasks = serializers.IntegerField()


class CountedUser(User):
    counts = Counts()


class Export(serializers.Serializer):
    """Everything about one user. Send it to an import as it is."""

    type = serializers.ChoiceField(["longmemory_export"])
    version = serializers.IntegerField()
    user_id = serializers.CharField()
    memories = serializers.ListField(child=fields.JsonObject())
    tasks = serializers.ListField(child=fields.JsonObject())
    preferences = serializers.ListField(child=fields.JsonObject())
    events = serializers.ListField(child=fields.JsonObject())
    documents = serializers.ListField(child=fields.JsonObject())


class Imported(serializers.Serializer):
    user_id = serializers.CharField()
    added = serializers.DictField(
        child=serializers.IntegerField(), help_text="How many things were new, by section."
    )
