# Streams the database to REPLICA_URL, such as s3://bucket/longmemory or file:///mnt/replica.
dbs:
  - path: ${LM_DATA_DIR}/longmemory.sqlite3
    checkpoint-interval: 10s # Erased rows stay in the log until a checkpoint.
    replica:
      url: ${REPLICA_URL}

# How long the replica keeps what has been erased.
snapshot:
  interval: 24h
  retention: 72h
