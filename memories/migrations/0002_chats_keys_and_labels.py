from typing import Any

import django.db.models.deletion
import orjson
from django.db import migrations, models

import longmemory.core.clock
import longmemory.core.columns
import longmemory.core.ids
from longmemory.core.db import sql
from longmemory.core.db.labels import terms_of

DETAILS = ("occurred_at", "expires_at", "dated", "pinned", "metadata")


def fill_in(apps: Any, schema_editor: Any) -> None:
    """Index each note's metadata, and give its current version the details that restore needs."""
    notes = apps.get_model("memories", "Note").objects.only("store", "version_id", *DETAILS)
    for ids in sql.chunks(notes.values_list("pk", flat=True), 100):
        some = list(notes.filter(pk__in=ids))
        sql.execute_many(
            "INSERT INTO memories_label (store_id, note_id, term) VALUES (%s, %s, %s)",
            [(note.store_id, note.pk, term) for note in some for term in terms_of(note.metadata)],
        )
        sql.execute_many(
            "UPDATE memories_version SET details = %s WHERE public_id = %s",
            [(details_of(note), note.version_id) for note in some],
        )


def details_of(note: Any) -> str:
    details = {name: value for name in DETAILS if (value := getattr(note, name))}
    return orjson.dumps(details).decode()


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0001_initial"),
        ("stores", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Conversation",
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
                        default=longmemory.core.ids.IdKind("sesn", "conversation"),
                        editable=False,
                        unique=True,
                        verbose_name="id",
                    ),
                ),
                (
                    "conversation_id",
                    longmemory.core.columns.OrderedText(help_text="The caller's id."),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=longmemory.core.clock.now, editable=False),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("term", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("conversation_hash", longmemory.core.columns.OrderedText()),
                ("text_hash", longmemory.core.columns.OrderedText()),
                (
                    "id_hash",
                    longmemory.core.columns.OrderedText(
                        help_text="Of the message's `id`, if it had one.", null=True
                    ),
                ),
                (
                    "occurred_at",
                    models.DateTimeField(help_text="Only if the message gave it.", null=True),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=longmemory.core.clock.now, editable=False),
                ),
                ("note_id", longmemory.core.columns.OrderedText()),
                (
                    "previous_id",
                    longmemory.core.columns.OrderedText(
                        help_text="The note of the message before it.", null=True
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="note",
            name="conversation_id",
            field=longmemory.core.columns.OrderedText(
                blank=True, help_text="The caller's id.", null=True
            ),
        ),
        migrations.AddField(
            model_name="note",
            name="key",
            field=longmemory.core.columns.OrderedText(
                blank=True, help_text="The caller's name for it.", null=True
            ),
        ),
        migrations.AddField(
            model_name="note",
            name="replaces",
            field=longmemory.core.columns.OrderedText(
                blank=True, help_text="The id of what it outdated.", null=True
            ),
        ),
        migrations.AddField(
            model_name="note",
            name="role",
            field=longmemory.core.columns.OrderedText(
                blank=True, help_text="`user` or `assistant`.", null=True
            ),
        ),
        migrations.AddField(
            model_name="note",
            name="speaker",
            field=longmemory.core.columns.OrderedText(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="version",
            name="details",
            field=longmemory.core.columns.JsonText(
                help_text="The note's date, metadata and so on.", null=True
            ),
        ),
        migrations.AddIndex(
            model_name="note",
            index=models.Index(fields=["store", "path", "size"], name="note_sizes"),
        ),
        migrations.AddIndex(
            model_name="note",
            index=models.Index(
                condition=models.Q(("conversation_id__isnull", False)),
                fields=["store", "conversation_id", "occurred_at", "id"],
                name="notes_by_conversation",
            ),
        ),
        migrations.AddConstraint(
            model_name="note",
            constraint=models.UniqueConstraint(
                models.F("store"),
                models.F("key"),
                condition=models.Q(("key__isnull", False)),
                name="one_note_a_key",
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="store",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="conversations",
                to="stores.store",
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="note",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.note"
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="store",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="stores.store",
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="store",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="turns",
                to="stores.store",
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["store", "created_at", "id"], name="conversations_by_age"),
        ),
        migrations.AddConstraint(
            model_name="conversation",
            constraint=models.UniqueConstraint(
                models.F("store"), models.F("conversation_id"), name="one_conversation_an_id"
            ),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["store", "term", "note"], name="labels_by_term"),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(fields=["store", "conversation_hash", "id"], name="turns_in_order"),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(fields=["store", "text_hash"], name="turns_by_text"),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("id_hash__isnull", False)),
                fields=["store", "id_hash"],
                name="turns_by_id",
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("occurred_at__isnull", False)),
                fields=["store", "occurred_at"],
                name="turns_by_time",
            ),
        ),
        migrations.RunPython(fill_in, migrations.RunPython.noop),
    ]
