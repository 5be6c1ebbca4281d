package_name_override: longmemory_client
literal_enums: true
post_hooks: []
