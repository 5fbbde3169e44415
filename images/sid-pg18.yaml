description: Debian unstable with its own PostgreSQL 18
suite: sid
postgres: 18
