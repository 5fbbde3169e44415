<qemu:arg value="-netdev"/>
<qemu:arg value="stream,id=cable,server={{listens}},addr.type=unix,addr.path={{socket}}"/>
<qemu:arg value="-device"/>
<qemu:arg value="virtio-net-pci,netdev=cable,addr=0x{{slot}},mac=52:54:00:00:03:0{{end}},romfile="/>
