import django.db.models.deletion
from django.db import migrations, models

import longmemory.index.models
from longmemory.index.postings import postings


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Scope",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.BinaryField(default=longmemory.index.models.new_key)),
                ("revision", models.BigIntegerField(default=0)),
                ("next_serial", models.BigIntegerField(default=0)),
                ("entries", models.BigIntegerField(default=0)),
                ("words", models.BigIntegerField(default=0)),
                ("terms", models.BigIntegerField(default=0)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("ref", models.BigIntegerField()),
                ("occurred_at", models.FloatField()),
                ("expires_at", models.FloatField(null=True)),
                ("traits", models.BinaryField()),
                ("terms", models.BinaryField()),
                ("vector", models.BinaryField()),
                (
                    "scope",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="index.scope",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["scope", "ref", "occurred_at"], name="entries_of_a_ref"),
                    models.Index(
                        condition=models.Q(("expires_at__isnull", False)),
                        fields=["scope", "expires_at"],
                        name="entries_that_expire",
                    ),
                ],
            },
        ),
        migrations.RunPython(lambda *_: postings().create(), lambda *_: postings().drop()),
    ]
