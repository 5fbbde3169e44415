-- Leaves a trial's first reads no hint bits to set, and autovacuum nothing to catch up on.
VACUUM (FREEZE, ANALYZE);
