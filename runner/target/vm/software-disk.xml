<disk type="file" device="disk">
  <driver name="qemu" type="qcow2"/>
  <source file="{{path}}"/>
  <target dev="{{device}}" bus="virtio"/>
  <serial>{{serial}}</serial>
  <readonly/>
</disk>
