description: Debian unstable with PostgreSQL 19 from experimental
suite: sid
suites: [experimental] # only for what sid lacks, or has too old
postgres: 19
