parameters:
  # Name your cloud's image, flavor and network, and then ask for servers.
  image: debian-12
  flavor: m1.small
  network: public
  web_count: 0
  release: '1.0'
