project_name_override: longmemory-client
package_name_override: longmemory_client
literal_enums: true
post_hooks: [] # The default runs ruff, which a user may not have.
