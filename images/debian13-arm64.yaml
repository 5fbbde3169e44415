description: Debian 13 for arm64, with its own PostgreSQL 17 and Linux 6.12
suite: trixie
architecture: arm64
postgres: 17
