<!-- Google.Protobuf reaches the messages' members by reflection, as ToString does, so IL2CPP must not strip them. -->
<linker>
  <assembly fullname="Google.Protobuf" preserve="all" />
  <assembly fullname="Navgate">
    <namespace fullname="Navgate.V1" preserve="all" />
  </assembly>
</linker>
