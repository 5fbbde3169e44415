description: Debian 13 with its own PostgreSQL 17 and Linux 6.12
suite: trixie
postgres: 17
packages: [] # anything more that the guest should have
