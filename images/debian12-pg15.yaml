description: Debian 12 with its own PostgreSQL 15 and Linux 6.1
suite: bookworm
postgres: 15
packages: [] # anything more that the guest should have
