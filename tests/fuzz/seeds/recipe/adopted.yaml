{suite: bookworm, postgres: 15, base: part}
