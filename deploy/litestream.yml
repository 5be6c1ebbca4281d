# Streams the database to REPLICA_URL, such as s3://bucket/longmemory or file:///mnt/replica.
# Needs Litestream 0.5.17 or later: earlier versions can restore a corrupt database.
dbs:
  - path: ${LM_DATA_DIR}/longmemory.sqlite3
    checkpoint-interval: 10s # Erased rows stay in the log until a checkpoint.
    replica:
      url: ${REPLICA_URL}

# How long the replica keeps what has been erased.
snapshot:
  interval: 24h
  retention: 72h
