ssh: me@127.0.0.1
power: {redfish: "https://127.0.0.1:8443/redfish", user: me, password_env: P, system: a}
console: {command: cat}
