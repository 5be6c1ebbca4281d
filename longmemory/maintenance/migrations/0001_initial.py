from django.apps.registry import Apps
from django.db import migrations, models


def record_existing_index(apps: Apps, schema_editor: object) -> None:
    if apps.get_model("index", "Scope").objects.exists():
        apps.get_model("maintenance", "IndexBuild").objects.create(built_by="0.1.0", complete=True)


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("index", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="IndexBuild",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("built_by", models.TextField()),
                ("complete", models.BooleanField()),
            ],
        ),
        migrations.RunPython(record_existing_index, migrations.RunPython.noop),
    ]
