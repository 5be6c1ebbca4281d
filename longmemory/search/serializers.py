from rest_framework import serializers


class Relevance(serializers.Serializer):
    score = serializers.FloatField(min_value=0, max_value=1)
    matched = serializers.ListField(child=serializers.CharField())
    reasons = serializers.ListField(child=serializers.CharField(), help_text="Strongest first.")
