<disk type="file" device="disk">
  <driver name="qemu" type="qcow2" cache="{{cache}}" error_policy="report"/>
  <source file="{{path}}"/>
  <target dev="vdc" bus="virtio"/>
  <serial>{{serial}}</serial>
</disk>
