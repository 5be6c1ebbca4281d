project_name_override: longmemory-client
package_name_override: longmemory_client
literal_enums: true
post_hooks:
  # The generator fixes the multipart boundary, which a file can hold. Without it, httpx draws one.
  - perl -ni -e 'print unless /boundary=/' longmemory_client/api/documents/upload_documents.py
