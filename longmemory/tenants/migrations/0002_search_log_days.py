from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="tenant",
            name="search_log_days",
            field=models.PositiveIntegerField(
                db_default=0, default=0, help_text="How long searches are logged for. 0 logs none."
            ),
        ),
        migrations.AddField(
            model_name="apikey",
            name="revoked_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
    ]
