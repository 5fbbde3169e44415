suite: bookworm
postgres: 15
packages: [perf/bookworm-backports, jq=1.6]
script: part
files: {/etc/motd: part}
sources: {mine: {url: 'http://127.0.0.1/apt', suite: extra, components: [a], key: part}}
