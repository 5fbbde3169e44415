description: Debian 13 with its own PostgreSQL 17, and Linux 7.0 from its backports
suite: trixie
suites: [trixie-backports]
architecture: amd64
postgres: 17
kernel: linux-image-7.0.4+deb13-cloud-amd64
# The backports still list the stubs of 7.0.4 and 6.19.14, but no longer these parts of them. A VM
# takes the cloud kernel and a host the generic one. An image gets only its own kernel's parts.
unlisted:
  pool/main/l/linux/linux-base-6.19.14+deb13-amd64_6.19.14-1~bpo13+1_amd64.deb:
    f12c1bdb44f0d820e6b740638cf88dfc570854938a250bfe58376250fe337590
  pool/main/l/linux/linux-base-6.19.14+deb13-cloud-amd64_6.19.14-1~bpo13+1_amd64.deb:
    ff225dd18984a3ab106913890091e8d39ee28dbbb4d6fbe259c6d6aaffd6d880
  pool/main/l/linux/linux-modules-6.19.14+deb13-amd64_6.19.14-1~bpo13+1_amd64.deb:
    bea4d9513e8055d8f98644ef866dc30b70568b46b63843197404399d5e47b8ab
  pool/main/l/linux/linux-modules-6.19.14+deb13-cloud-amd64_6.19.14-1~bpo13+1_amd64.deb:
    cb0628ef28a9b1769e6e0fa2d65b8e234d968c70a1164ac0be35e86d34e39d1c
  pool/main/l/linux/linux-base-7.0.4+deb13-amd64_7.0.4-1~bpo13+1_amd64.deb:
    967dd08a008e2474b2f17ecb2d86d761857a42a09d8ecedcaec284f7b12c5472
  pool/main/l/linux/linux-base-7.0.4+deb13-cloud-amd64_7.0.4-1~bpo13+1_amd64.deb:
    844753125ec72e85f82ee51444864d08d860a046576bf8db7b9f4a0e9c90bea6
  pool/main/l/linux/linux-modules-7.0.4+deb13-amd64_7.0.4-1~bpo13+1_amd64.deb:
    420c51b5f366eafac49c0b15d3dca3a885ca54fe11266cf3366ab4252f52d887
  pool/main/l/linux/linux-modules-7.0.4+deb13-cloud-amd64_7.0.4-1~bpo13+1_amd64.deb:
    fe85c4d5aed6059f4df0a7806cc05db82ca56daeafc5904e58653752d4a6770c
