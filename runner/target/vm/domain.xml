<domain type="{{type}}" xmlns:qemu="http://libvirt.org/schemas/domain/qemu/1.0">
  <name>{{name}}</name>
  <uuid>{{uuid}}</uuid>
  <!-- vm_resources.c -->
  <os>
    <type arch="{{arch}}" machine="{{machine}}">hvm</type>
    <kernel>{{kernel}}</kernel>
    <initrd>{{initramfs}}</initrd>
    <cmdline>{{cmdline}}</cmdline>
  </os>
  <features>
    <!-- features -->
  </features>
  <!-- With panic=-1, a panic ends the domain. -->
  <on_reboot>destroy</on_reboot>
  <devices>
    <!-- By default, a full disk on the controller would pause the VM, which looks like a hang. -->
    <disk type="file" device="disk">
      <driver name="qemu" type="qcow2" cache="unsafe" error_policy="report"/>
      <source file="{{root_disk}}"/>
      <target dev="vda" bus="virtio"/>
    </disk>
    <disk type="file" device="disk">
      <driver name="qemu" type="raw"/>
      <source file="{{key_disk}}"/>
      <target dev="vdb" bus="virtio"/>
      <readonly/>
    </disk>
    <serial type="file">
      <source path="{{console_log}}" append="on"/>
    </serial>
    <!-- devices -->
    <controller type="usb" model="none"/>
    <memballoon model="none"/>
  </devices>
  <!-- libvirt has no words for a network with no way out and one way in. It does not know of
       this card, which therefore takes a slot far from those that libvirt hands out. -->
  <qemu:commandline>
    <qemu:arg value="-netdev"/>
    <qemu:arg value="user,id=net,restrict=on,ipv6=off,hostfwd=tcp:127.0.0.1:{{port}}-10.0.2.15:22"/>
    <qemu:arg value="-device"/>
    <qemu:arg value="virtio-net-pci,netdev=net,addr=0x1e,romfile="/>
    <!-- cable.xml -->
    <!-- A daemon keeps its own such file from us. -->
    <qemu:arg value="-pidfile"/>
    <qemu:arg value="{{pid_file}}"/>
  </qemu:commandline>
  <!-- Without this capability, libvirt reads the CPU's features in a few calls rather than in
       four hundred. The guest's CPU is the same. -->
  <qemu:capabilities>
    <qemu:del capability="cpu-unavailable-features"/>
  </qemu:capabilities>
</domain>
