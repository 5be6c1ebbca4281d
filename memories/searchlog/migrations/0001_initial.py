import django.db.models.deletion
from django.db import migrations, models

import longmemory.core.clock
import longmemory.core.columns
import longmemory.core.ids


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tenants", "0002_search_log_days"),
    ]

    operations = [
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("user_key", models.TextField()),
                ("keys", longmemory.core.columns.JsonText(null=True)),
                ("scanned_to", models.TextField(default="")),
                ("done", models.BooleanField(default=False)),
                (
                    "created_at",
                    models.DateTimeField(default=longmemory.core.clock.now, editable=False),
                ),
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
            name="LoggedSearch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "public_id",
                    longmemory.core.columns.OrderedText(
                        default=longmemory.core.ids.IdKind("search", "search"),
                        editable=False,
                        unique=True,
                        verbose_name="id",
                    ),
                ),
                ("user_key", models.TextField()),
                (
                    "created_at",
                    models.DateTimeField(default=longmemory.core.clock.now, editable=False),
                ),
                ("request_id", models.TextField(db_index=True)),
                ("server_request_id", models.TextField(db_index=True)),
                ("trace_id", models.TextField()),
                ("api_key_id", models.TextField()),
                ("last_erasure", models.BigIntegerField()),
                ("keys", models.TextField()),
                ("user_id", models.TextField(null=True)),
                ("request", longmemory.core.columns.JsonText(null=True)),
                ("context", models.TextField()),
                ("shown", longmemory.core.columns.JsonText()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["tenant", "public_id"], name="searches_by_time"),
                    models.Index(
                        fields=["tenant", "user_key", "public_id"], name="searches_by_user"
                    ),
                ],
            },
        ),
    ]
