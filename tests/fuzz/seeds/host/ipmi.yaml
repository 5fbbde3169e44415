ssh: me@127.0.0.1
ssh_options: -p 22
boot: kexec
boot_timeout: 20min
datadir: /mnt/a b
power: {ipmi: 127.0.0.1, port: 623, user: me, password_file: ~/secret}
console: ipmi
server_cpus: [0-3, 8]
turbo: off
