ALTER TABLE campaign ADD COLUMN design_sha256 TEXT;
ALTER TABLE campaign ADD COLUMN libvirt_uri TEXT;
ALTER TABLE campaign ADD COLUMN shard_number INTEGER NOT NULL DEFAULT 0;
ALTER TABLE campaign ADD COLUMN shard_count INTEGER NOT NULL DEFAULT 0;

CREATE TABLE machines (
    id                INTEGER PRIMARY KEY,
    campaign          INTEGER NOT NULL REFERENCES campaign,
    name              TEXT NOT NULL UNIQUE,
    host_file         TEXT,
    experiment_sha256 TEXT
) STRICT;
