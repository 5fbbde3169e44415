<disk type="file" device="disk">
  <driver name="qemu" type="qcow2" cache="{{cache}}"/>
  <source file="{{path}}"/>
  <target dev="vdc" bus="virtio"/>
  <serial>{{serial}}</serial>
</disk>
